; The copy is not changed after `setjmp`, so it must not share memory with the original, which is.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@buffer = global [64 x i64] zeroinitializer, align 16

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

define i32 @exchange(ptr captures(none) %pointer, i32 %new) noinline {
  %old = load volatile i32, ptr %pointer
  store volatile i32 %new, ptr %pointer
  ret i32 %old
}

define i32 @main() {
entry:
  %original = alloca [32 x i8], align 4
  %copy = alloca [32 x i8], align 4
  call i32 @exchange(ptr %original, i32 0)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %original, i64 32, i1 false)
  %jumped = call i32 @_setjmp(ptr @buffer)
  %is_first = icmp eq i32 %jumped, 0
  br i1 %is_first, label %first, label %second
first:
  call i32 @exchange(ptr %original, i32 1)
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
second:
  %status = call i32 @exchange(ptr %copy, i32 2)
  ret i32 %status
}
