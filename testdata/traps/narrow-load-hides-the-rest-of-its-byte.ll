; A load of `i1` from a byte that holds 6 is merely undefined. A later load of the byte still gives 6.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@byte = global i8 6
@sink = global i1 false

define i32 @main() {
  %bit = load i1, ptr @byte
  store i1 %bit, ptr @sink
  %all = load i8, ptr @byte
  %ok = icmp eq i8 %all, 6
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
