; clave: build -O2
; In the older form the alignment comes before the volatile flag, so `@fill` must not count as free of effects.

declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1)

define void @fill() {
  %slot = alloca i32
  call void @llvm.memset.p0i8.i64(i8* %slot, i8 1, i64 4, i32 0, i1 true)
  ret void
}
