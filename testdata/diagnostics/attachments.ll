; clave: check
define void @attachments(ptr %p, i1 %c) {
entry:
  store i8 0, ptr %p, !range !0
  %empty = load i8, ptr %p, !range !1
  %touching = load i8, ptr %p, !range !2
  %number = load i8, ptr %p, !nonnull !3
  %aligned = load ptr, ptr %p, !align !4
  %tagged = load i32, ptr %p, !tbaa !5
  br i1 %c, label %done, label %done, !prof !9
done:
  ret void
}

!0 = !{i8 0, i8 2}
!1 = !{i8 1, i8 1}
!2 = !{i8 0, i8 2, i8 2, i8 4}
!3 = !{}
!4 = !{i64 3}
!5 = !{!6, !7, i64 0}
!6 = !{!"float", !8, i64 0}
!7 = !{!"int", !8, i64 0}
!8 = !{!"root"}
!9 = !{!"branch_weights", i32 1}
