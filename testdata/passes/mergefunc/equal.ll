; clave: build --passes mergefunc
; Only @second goes. The address of @named means something, and @visible may be used elsewhere.

@table = constant [2 x ptr] [ptr @second, ptr @named]

define internal i32 @second(i32 %y) unnamed_addr {
  %twice = shl i32 %y, 1
  ret i32 %twice
}

define internal i32 @first(i32 %x) unnamed_addr {
  %doubled = shl i32 %x, 1
  ret i32 %doubled
}

define internal i32 @other(i32 %x) unnamed_addr {
  %doubled = shl nsw i32 %x, 1
  ret i32 %doubled
}

define internal i32 @named(i32 %x) {
  %doubled = shl i32 %x, 1
  ret i32 %doubled
}

define i32 @visible(i32 %x) unnamed_addr {
  %doubled = shl i32 %x, 1
  ret i32 %doubled
}

define i32 @main() {
  %a = call i32 @first(i32 1)
  %b = call i32 @second(i32 %a)
  %c = call i32 @other(i32 %b)
  ret i32 %c
}
