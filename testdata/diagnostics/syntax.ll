; clave: check
@inexact = global float 0.1
@short = global [3 x i8] [i8 1, i8 2]
@old = global i64 mul (i64 2, i64 3)
declare void @misplaced(ptr nounwind)

define void @opcode() {
  %x = laod i32, ptr null
  ret void
}

define void @unterminated() {
first:
  %x = add i32 1, 2
second:
  ret void
}

define void @open_brace() {
  ret void

define void @open_quote() {
  call void asm "nop, ""()
  ret void
}

define void @still_read(ptr* %p) {
  ret void
}
