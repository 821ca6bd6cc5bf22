; clave: build --passes simplifycfg
declare i1 @test()

; The empty block stays: without it the inner loop's branch would close the outer loop too.
define void @exit_to_outer_header() {
entry:
  br label %outer
outer:
  call i1 @test()
  br label %inner
inner:
  %more = call i1 @test()
  br i1 %more, label %inner, label %again, !llvm.loop !0
again:
  br label %outer
}

; The inner loop is gone, and so are its hints.
define void @folded_to_outer_header() {
entry:
  br label %outer
outer:
  call i1 @test()
  br label %inner
inner:
  call i1 @test()
  br i1 false, label %inner, label %outer, !llvm.loop !2
}

; The loop remains, and so do its hints.
define void @folded_to_own_header() {
entry:
  br label %header
header:
  %stop = call i1 @test()
  br i1 %stop, label %exit, label %latch
latch:
  call i1 @test()
  br i1 true, label %header, label %exit, !llvm.loop !3
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = distinct !{!2, !1}
!3 = distinct !{!3, !1}
