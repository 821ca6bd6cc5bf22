; Each way in which a definition is reached from another unit, and what keeps two together.
; Values have only numbers, as in a unit of bitcode.
source_filename = "shapes.c"
target triple = "x86_64-unknown-linux-gnu"

module asm ".symver realpath, realpath@GLIBC_2.2.5"

@counter = internal thread_local(initialexec) global i32 0, align 4
@far = dso_local global i32 0, section ".ldata", code_model "large"
@other_name = alias i32, ptr @far
@start = global i8 0
@end = global i8 0
@length = constant i64 sub (i64 ptrtoint (ptr @end to i64), i64 ptrtoint (ptr @start to i64))
@offset = constant i64 sub (i64 ptrtoint (ptr @start to i64), i64 ptrtoint (ptr @offset to i64))
@spots = constant [2 x ptr] [ptr @spot, ptr blockaddress(@jumps, %2)]
@spot = external global i8

declare ptr @realpath(ptr, ptr)

define internal fastcc signext i8 @helper(ptr byval(i64) %0) prefix i32 7 {
  ret i8 1
}

define void @marks() {
  call void asm sideeffect "spot: nop", ""()
  ret void
}

define void @jumps(ptr %0) {
  indirectbr ptr %0, [label %2]
2:
  ret void
}

define ptr @resolves() {
  %1 = call ptr @realpath(ptr null, ptr null)
  ret ptr %1
}

define i32 @main() {
  %1 = call fastcc signext i8 @helper(ptr byval(i64) @length)
  store i32 1, ptr @counter
  %2 = load i32, ptr @far
  ret i32 %2
}
