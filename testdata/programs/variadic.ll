; A variadic function gets its arguments from registers and from the stack, whoever calls it.
@format = constant [38 x i8] c"%d %g %ld %g %d %d %d %d %g %g %g %s\0A\00"
@word = constant [4 x i8] c"end\00"
@total = constant [4 x i8] c"%g\0A\00"
@print = global ptr @printf

declare i32 @printf(ptr, ...)
declare i32 @vprintf(ptr, ptr)

define void @forward(ptr %format, ...) noinline {
  %list = alloca [32 x i8], align 16
  %copy = alloca [32 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  call i32 @vprintf(ptr %format, ptr %copy)
  call void @llvm.va_end.p0(ptr %copy)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

define double @sum_of_products(i32 %count, ...) noinline {
entry:
  %list = alloca [32 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  br label %loop
loop:
  %left = phi i32 [ %count, %entry ], [ %less, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %more, %loop ]
  %whole = va_arg ptr %list, i32
  %fraction = va_arg ptr %list, double
  %factor = sitofp i32 %whole to double
  %product = fmul double %factor, %fraction
  %more = fadd double %sum, %product
  %less = sub i32 %left, 1
  %done = icmp eq i32 %less, 0
  br i1 %done, label %exit, label %loop
exit:
  call void @llvm.va_end.p0(ptr %list)
  ret double %more
}

define i32 @main() {
  call void (ptr, ...) @forward(ptr @format, i32 1, double 2.5, i64 -3, double 4.5, i32 5, i32 6, i32 7, i32 8, double 9.5, double 10.5, double 11.5, ptr @word)
  %print = load volatile ptr, ptr @print
  call i32 (ptr, ...) %print(ptr @format, i32 1, double 2.5, i64 -3, double 4.5, i32 5, i32 6, i32 7, i32 8, double 9.5, double 10.5, double 11.5, ptr @word)
  %sum = call double (i32, ...) @sum_of_products(i32 10, i32 1, double 0.5, i32 2, double 0.5, i32 3, double 0.5, i32 4, double 0.5, i32 5, double 0.5, i32 6, double 0.5, i32 7, double 0.5, i32 8, double 0.5, i32 9, double 0.25, i32 10, double 2.0)
  call i32 (ptr, ...) @printf(ptr @total, double %sum)
  ret i32 0
}
