; ModuleID = '<stdin>'
source_filename = "<stdin>"

@g = global i32 0

define i32 @f(i32 %x) {
  ret i32 %x
}

define i32 @h() {
  ret i32 1
}
