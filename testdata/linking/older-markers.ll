; clave: build --link -O0 newer-markers.ll

declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture)

define void @older() {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  ret void
}
