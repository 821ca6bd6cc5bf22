; clave: build --passes loop-vectorize --target x86_64-unknown-linux-gnu
define float @any_order(ptr %b, i64 %n) {
entry:
  %any = icmp ne i64 %n, 0
  br i1 %any, label %loop, label %none
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = phi float [ 0.0, %entry ], [ %sum, %loop ]
  %from = getelementptr inbounds float, ptr %b, i64 %i
  %value = load float, ptr %from
  %sum = fadd reassoc float %old, %value
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret float %sum
none:
  ret float zeroinitializer
}

; Not even a hint changes the order of this sum.
define float @strict(ptr %b, i64 %n) {
entry:
  %any = icmp ne i64 %n, 0
  br i1 %any, label %loop, label %none
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = phi float [ 0.0, %entry ], [ %sum, %loop ]
  %from = getelementptr inbounds float, ptr %b, i64 %i
  %value = load float, ptr %from
  %sum = fadd float %old, %value
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !1
exit:
  ret float %sum
none:
  ret float zeroinitializer
}

define i64 @last_match(ptr %b, i64 %n) {
entry:
  %any = icmp ne i64 %n, 0
  br i1 %any, label %loop, label %none
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = phi i64 [ -1, %entry ], [ %new, %loop ]
  %from = getelementptr inbounds i64, ptr %b, i64 %i
  %value = load i64, ptr %from
  %found = icmp eq i64 %value, 7
  %new = select i1 %found, i64 %i, i64 %old
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !2
exit:
  ret i64 %new
none:
  ret i64 zeroinitializer
}

!0 = distinct !{!0, !3}
!1 = distinct !{!1, !3}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.vectorize.width", i32 4}
