; clave: build --passes inline,gvn,globaldce
define internal i32 @store_both(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %first = load i32, ptr %p
  ret i32 %first
}

; Each call has a scope of its own, so the second overwrites what the first stored.
define i32 @twice(ptr %a, ptr %b, ptr %c) {
  %one = call i32 @store_both(ptr %a, ptr %b)
  %also_one = call i32 @store_both(ptr %c, ptr %b)
  %unknown = load i32, ptr %a
  %two = add i32 %one, %also_one
  %sum = add i32 %two, %unknown
  ret i32 %sum
}
