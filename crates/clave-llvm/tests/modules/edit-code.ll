; ModuleID = '<stdin>'
source_filename = "<stdin>"

@g = global i32 0

define i32 @f(i32 %x) {
  %a = add i32 %x, 7
  %b = mul i32 %a, %a
  %c = xor i32 %b, 99
  ret i32 %c
}

define i32 @h() {
  ret i32 1
}
