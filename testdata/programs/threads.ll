; Each thread has its own copy of a thread-local variable, and no atomic update is lost.
@format = constant [10 x i8] c"%d %d %g\0A\00"
@own = internal thread_local global i32 100
@count = global i32 0
@sum = global double 0.0

declare i32 @printf(ptr, ...)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @work(ptr %unused) noinline {
entry:
  %own = call ptr @llvm.threadlocal.address.p0(ptr @own)
  br label %loop
loop:
  atomicrmw add ptr @count, i32 1 monotonic
  atomicrmw fadd ptr @sum, double 0.5 seq_cst
  %old = load i32, ptr %own
  %new = add i32 %old, 1
  store i32 %new, ptr %own
  %done = icmp eq i32 %new, 10100
  br i1 %done, label %exit, label %loop
exit:
  ret ptr null
}

define i32 @main() {
  %handle = alloca i64
  call i32 @pthread_create(ptr %handle, ptr null, ptr @work, ptr null)
  call ptr @work(ptr null)
  %thread = load i64, ptr %handle
  call i32 @pthread_join(i64 %thread, ptr null)
  %address = call ptr @llvm.threadlocal.address.p0(ptr @own)
  %own = load i32, ptr %address
  %count = load atomic i32, ptr @count acquire, align 4
  %sum = load double, ptr @sum
  call i32 (ptr, ...) @printf(ptr @format, i32 %own, i32 %count, double %sum)
  ret i32 0
}
