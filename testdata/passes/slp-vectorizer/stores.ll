; clave: build --passes slp-vectorizer --target x86_64-unknown-linux-gnu
declare void @may_stop() memory(none)

define void @apart(ptr noalias %a, ptr %b) {
  %from0 = getelementptr double, ptr %b, i64 0
  %to0 = getelementptr double, ptr %a, i64 0
  %old0 = load double, ptr %from0
  %square0 = fmul double %old0, %old0
  %new0 = fadd double %square0, 1.0
  store double %new0, ptr %to0
  %from1 = getelementptr double, ptr %b, i64 1
  %to1 = getelementptr double, ptr %a, i64 1
  %old1 = load double, ptr %from1
  %square1 = fmul double %old1, %old1
  %new1 = fadd double %square1, 2.0
  store double %new1, ptr %to1
  ret void
}

; The second load may read the first store.
define void @may_overlap(ptr %a, ptr %b) {
  %from0 = getelementptr double, ptr %b, i64 0
  %to0 = getelementptr double, ptr %a, i64 0
  %old0 = load double, ptr %from0
  %square0 = fmul double %old0, %old0
  %new0 = fadd double %square0, 1.0
  store double %new0, ptr %to0
  %from1 = getelementptr double, ptr %b, i64 1
  %to1 = getelementptr double, ptr %a, i64 1
  %old1 = load double, ptr %from1
  %square1 = fmul double %old1, %old1
  %new1 = fadd double %square1, 2.0
  store double %new1, ptr %to1
  ret void
}

; The first store must happen even if the call never returns.
define void @interrupted(ptr noalias %a, ptr %b) {
  %from0 = getelementptr double, ptr %b, i64 0
  %to0 = getelementptr double, ptr %a, i64 0
  %old0 = load double, ptr %from0
  %square0 = fmul double %old0, %old0
  %new0 = fadd double %square0, 1.0
  store double %new0, ptr %to0
  call void @may_stop()
  %from1 = getelementptr double, ptr %b, i64 1
  %to1 = getelementptr double, ptr %a, i64 1
  %old1 = load double, ptr %from1
  %square1 = fmul double %old1, %old1
  %new1 = fadd double %square1, 2.0
  store double %new1, ptr %to1
  ret void
}
