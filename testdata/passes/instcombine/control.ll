; clave: build --passes instcombine

declare void @use(...)
declare void @llvm.assume(i1)

define void @negated_branch_swaps_its_weights(i1 %c) {
entry:
  %not = xor i1 %c, true
  br i1 %not, label %then, label %done, !prof !0

then:
  call void (...) @use()
  br label %done

done:
  ret void
}

define i1 @comparison_moves_into_a_phi(i1 %a, i1 %b) {
entry:
  br i1 %a, label %second, label %join

second:
  %wide = zext i1 %b to i32
  br label %join

join:
  %value = phi i32 [ 0, %entry ], [ %wide, %second ]
  %test = icmp ne i32 %value, 0
  ret i1 %test
}

define void @earlier_branch_decides(i64 %i, i64 %n) {
entry:
  %inside = icmp ult i64 %i, %n
  br i1 %inside, label %then, label %done

then:
  %outside = icmp uge i64 %i, %n
  %last = icmp eq i64 %i, -1
  %signed = icmp slt i64 %i, %n
  call void (...) @use(i1 %outside, i1 %last, i1 %signed)
  br label %done

done:
  %unknown = icmp uge i64 %i, %n
  call void (...) @use(i1 %unknown)
  ret void
}

define void @assumption_decides_only_after_it(i32 %x) {
  %before = icmp ult i32 %x, 20
  call void (...) @use(i1 %before)
  %small = icmp ult i32 %x, 10
  call void @llvm.assume(i1 %small)
  %after = icmp ult i32 %x, 30
  call void (...) @use(i1 %after)
  ret void
}

define i32 @switch_on_the_narrow_value(i8 %x) {
entry:
  %wide = zext i8 %x to i64
  switch i64 %wide, label %other [ i64 200, label %found ]

found:
  ret i32 1

other:
  ret i32 0
}

!0 = !{!"branch_weights", i32 1, i32 99}
