; clave: build --passes tail-recursion
declare void @keep(ptr)

define i32 @factorial(i32 %n) {
entry:
  %done = icmp slt i32 %n, 2
  br i1 %done, label %exit, label %step
step:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %product = mul nsw i32 %n, %rest
  br label %exit
exit:
  %result = phi i32 [ 1, %entry ], [ %product, %step ]
  ret i32 %result
}

define i32 @difference_does_not_accumulate(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %exit, label %step
step:
  %less = sub i32 %n, 1
  %rest = call i32 @difference_does_not_accumulate(i32 %less)
  %difference = sub i32 %n, %rest
  ret i32 %difference
exit:
  ret i32 0
}

define void @slot_is_passed(ptr %outer) {
  %slot = alloca ptr
  store ptr %outer, ptr %slot
  call void @slot_is_passed(ptr %slot)
  ret void
}

define weak void @may_be_replaced() {
  call void @may_be_replaced()
  ret void
}
