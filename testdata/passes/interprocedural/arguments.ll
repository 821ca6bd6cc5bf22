; clave: build --passes ipsccp,deadargelim

@counter = global i32 0
@handler = global ptr @taken

; %scale is 3 in both calls, one of which only passes it on. %unused goes.
define internal i32 @scaled(i32 noundef %x, i32 %unused, i32 %scale, i32 zeroext %y) {
  %product = mul i32 %x, %scale
  %sum = add i32 %product, %y
  ret i32 %sum
}

define internal i32 @forwards(i32 %x, i32 %scale) {
  %result = call i32 @scaled(i32 noundef %x, i32 0, i32 %scale, i32 zeroext 1)
  ret i32 %result
}

; It no longer reaches the counter through an argument.
define internal void @bump(ptr noalias %cell) memory(argmem: readwrite) {
  store i32 1, ptr %cell
  ret void
}

; These three keep their signatures.
define internal i32 @taken(i32 %x) {
  ret i32 0
}

define internal i32 @miscalled(i32 %x) {
  ret i32 0
}

define internal i32 @jumped_to(i32 %x) {
  ret i32 0
}

define i32 @main(i32 %x) {
  %a = call i32 @scaled(i32 noundef %x, i32 %x, i32 3, i32 zeroext 2)
  %b = call i32 @forwards(i32 %a, i32 3)
  call void @bump(ptr @counter) memory(argmem: readwrite)
  %c = call i32 @taken(i32 1)
  %d = call i32 @miscalled(i64 1)
  %e = musttail call i32 @jumped_to(i32 %b)
  ret i32 %e
}
