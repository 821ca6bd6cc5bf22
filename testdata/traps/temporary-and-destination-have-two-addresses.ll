; A callee that only compares the destination of a later copy with the temporary must find them different.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i1 @build(ptr captures(address) %result, ptr readnone captures(address) %other) noinline {
  store i32 7, ptr %result
  %same = icmp eq ptr %result, %other
  ret i1 %same
}

define i32 @first(ptr captures(none) %pointer) noinline {
  store i8 0, ptr %pointer
  %value = load i32, ptr %pointer
  ret i32 %value
}

define i32 @main() {
  %destination = alloca [32 x i8], align 4
  %temporary = alloca [32 x i8], align 4
  %same = call i1 @build(ptr %temporary, ptr %destination)
  call void @llvm.memcpy.p0.p0.i64(ptr %destination, ptr %temporary, i64 32, i1 false)
  %zero = call i32 @first(ptr %destination)
  %status = select i1 %same, i32 1, i32 %zero
  ret i32 %status
}
