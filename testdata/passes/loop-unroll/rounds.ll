; clave: build --passes loop-unroll,sccp,simplifycfg
declare i32 @observe(i32)

define i32 @with_a_side_exit() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %seen = call i32 @observe(i32 %i)
  %found = icmp sgt i32 %seen, 9
  br i1 %found, label %done, label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %seen
}

define void @too_many_rounds() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %seen = call i32 @observe(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}
