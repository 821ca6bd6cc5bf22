; clave: build --passes simplify-libcalls
@word = constant [6 x i8] c"hello\00"
declare double @pow(double, double)
declare ptr @memset(ptr, i32, i64)
declare ptr @stpcpy(ptr, ptr)
declare ptr @strrchr(ptr, i32)
declare i64 @strlen(ptr)
declare void @use(...)

define void @powers(double %x) {
  %square = call double @llvm.pow.f64(double %x, double 2.0)
  %root = call double @llvm.pow.f64(double %x, double 0.5)
  %rounded_once = call double @llvm.pow.f64(double %x, double 3.0)
  %fifth = call afn double @llvm.pow.f64(double %x, double -5.0)
  call void (...) @use(double %square, double %root, double %rounded_once, double %fifth)
  ret void
}

define double @overflow_still_sets_errno(double %x) {
  %square = call double @pow(double %x, double 2.0)
  ret double %square
}

define void @strings(ptr %p, i32 %byte) {
  %filled = call ptr @memset(ptr %p, i32 %byte, i64 40)
  %end = call ptr @stpcpy(ptr %p, ptr @word)
  %last = call ptr @strrchr(ptr @word, i32 108)
  %length = call i64 @strlen(ptr %p)
  %empty = icmp eq i64 %length, 0
  %own = call ptr @stpcpy(ptr %p, ptr @word) nobuiltin
  call void (...) @use(ptr %filled, ptr %end, ptr %last, i1 %empty, ptr %own)
  ret void
}
