; clave: check
declare void @llvm.memcyp.p0.p0.i64(ptr, ptr, i64, i1)

define void @f(ptr %p) {
  call void @llvm.lifetime.strat.p0(ptr %p)
  ret void
}
