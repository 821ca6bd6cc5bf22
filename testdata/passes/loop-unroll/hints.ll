; clave: build --passes loop-unroll,sccp,simplifycfg
; Only the inner loop must make progress. The outer one may run for ever.
define void @unrolled(i1 %again) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %index = phi i32 [ 0, %outer ], [ %next, %inner ]
  %next = add i32 %index, 1
  %more = icmp slt i32 %next, 2
  br i1 %more, label %inner, label %latch, !llvm.loop !0
latch:
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

define void @folded(i1 %again) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 false, label %inner, label %latch, !llvm.loop !2
latch:
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

declare void @work(i32)

define void @forbidden() {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work(i32 %index)
  %next = add i32 %index, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %exit, !llvm.loop !3
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = distinct !{!2, !1}
!3 = distinct !{!3, !4}
!4 = !{!"llvm.loop.unroll.disable"}
