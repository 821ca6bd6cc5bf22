; clave: build -O0
declare i32 @personality(...)
declare i32 @callee(i32)
declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata)

define i1 @arithmetic(i32 %a, float %x, <4 x i32> %v, { i8, [2 x i32] } %s) {
  %1 = add nsw nuw i32 %a, 1
  %3 = udiv exact i32 %1, %a
  or disjoint i32 %3, 8
  %"5" = trunc nuw i32 %4 to i8
  %a.b$c = zext nneg i8 %"5" to i64
  %-1 = fmul nnan arcp contract float %x, 2.0
  %negated = fneg fast float %-1
  %long = fpext ninf float %negated to double
  %less = fcmp nsz ult double %long, 0.0
  %chosen = select reassoc i1 %less, float %x, float %-1
  %lane = extractelement <4 x i32> %v, i64 %a.b$c
  %changed = insertelement <4 x i32> %v, i32 %lane, i8 0
  %half = shufflevector <4 x i32> %changed, <4 x i32> poison, <2 x i32> <i32 7, i32 poison>
  %member = extractvalue { i8, [2 x i32] } %s, 1, 0, !note !0
  %whole = insertvalue { i8, [2 x i32] } %s, i32 %member, 1, 1
  %fixed = freeze i32 %member
  %result = icmp samesign sle i32 %fixed, 0
  ret i1 %result
}

define void @memory(ptr %p, i64 %count, <2 x ptr> %many) {
  %plain = alloca i64
  %array = alloca { i8 }, i64 %count, align 32
  %error = alloca swifterror ptr
  %value = load i64, ptr %p
  %shared = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4, !range !{i32 0, i32 9}
  store atomic i32 %shared, ptr %p release, align 4
  fence syncscope("singlethread") seq_cst
  %pair = cmpxchg weak volatile ptr %p, i64 0, i64 %value acq_rel monotonic
  %old = atomicrmw volatile fmaximum ptr %p, float 1.0 monotonic, align 8
  %each = getelementptr inbounds nuw [4 x i8], <2 x ptr> %many, i64 0, i64 %count
  %next = va_arg ptr %p, double
  ret void
}

define i32 @phis(i32 %n) {
start:
  switch i32 %n, label %other [ i32 0, label %join  i32 1, label %join ]
other:
  br i1 true, label %join, label %other, !llvm.loop !1
join:
  %reordered = phi i32 [ 2, %other ], [ %n, %start ], [ %n, %start ], !note !0
  %flagged = phi nnan float [ 0.0, %start ], [ 1.0, %other ], [ 0.0, %start ]
  ret i32 %reordered
dead:
  %none = phi i32
  %itself = add i32 %itself, %later
  %later = add i32 %none, 1
  unreachable
  uselistorder i32 %n, { 1, 0, 2 }
}

define i32 @calls(i32 %n, ...) strictfp {
  %sum = notail call double @llvm.experimental.constrained.fadd.f64(double 1.0, double 2.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %bundled = tail call fastcc noundef i32 @callee(i32 signext %n) nounwind [ "deopt"(i32 %n, ptr null), "empty"() ]
  %counted = call i32 @llvm.ctpop.i32(i32 %n)
  call void asm sideeffect alignstack inteldialect "nop", "~{memory}"()
  %jumped = callbr i32 asm "", "=r,!i"() to label %on [label %on.too]
on:
  %forwarded = musttail call i32 (i32, ...) @calls(i32 %jumped, ...)
  ret i32 %forwarded
on.too:
  ret i32 0
}

define i32 @landing() personality ptr @personality {
  %result = invoke i32 @callee(i32 0) to label %done unwind label %pad
done:
  %passed = phi i32 [ %result, %0 ]
  ret i32 %passed
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @callee]
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke i32 @callee(i32 0) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  call i32 @callee(i32 1) [ "funclet"(token %catch) ]
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}

!0 = !{!"note"}
!1 = distinct !{!1}
