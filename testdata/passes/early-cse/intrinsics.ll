; clave: build --passes early-cse
; An intrinsic does what LLVM says, whatever its declaration says.
declare i64 @llvm.x86.rdtsc() nounwind willreturn memory(none)
declare i32 @llvm.x86.sse2.pmovmskb.128(<16 x i8>)

define i64 @clock_is_read_twice() {
  %start = call i64 @llvm.x86.rdtsc()
  %end = call i64 @llvm.x86.rdtsc()
  %time = sub i64 %end, %start
  ret i64 %time
}

define i32 @mask_is_computed_once(<16 x i8> %bytes) {
  %first = call i32 @llvm.x86.sse2.pmovmskb.128(<16 x i8> %bytes)
  %second = call i32 @llvm.x86.sse2.pmovmskb.128(<16 x i8> %bytes)
  %sum = add i32 %first, %second
  ret i32 %sum
}
