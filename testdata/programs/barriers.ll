; Assembly that is only a comment needs no LLVM, even with the colon of an operand in it.
@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %hidden = call i32 asm sideeffect "/*${0:q}*/", "=r,0"(i32 42)
  call i32 (ptr, ...) @printf(ptr @format, i32 %hidden)
  ret i32 0
}
