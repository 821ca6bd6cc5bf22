; clave: build --passes mldst-motion
define void @load_rises_and_store_sinks(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = load i32, ptr %p, align 4, !range !{i32 0, i32 9}
  %more = add i32 %a, 1
  store i32 %more, ptr %p
  br label %join
right:
  %b = load i32, ptr %p, align 2
  %double = shl i32 %b, 1
  store i32 %double, ptr %p
  br label %join
join:
  ret void
}

define i32 @constant_divisors_stay(i1 %c, i32 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %third = udiv i32 %x, 3
  br label %join
right:
  %fifth = udiv i32 %x, 5
  br label %join
join:
  %result = phi i32 [ %third, %left ], [ %fifth, %right ]
  ret i32 %result
}
