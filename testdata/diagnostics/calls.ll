; clave: check
declare void @takes(ptr)
declare i32 @gives(i32)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare i32 @llvm.sadd.sat.i32(i32, i64)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare void @llvm.gcroot(ptr, ptr)
declare void @llvm.trap()
declare <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32>, i64)

define void @intrinsics(ptr %p, i1 %flag, <4 x i32> %v) {
  %slot = alloca ptr
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 %flag)
  %sum = call i32 @llvm.sadd.sat.i32(i32 1, i64 2)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 7, i32 1)
  call void @llvm.gcroot(ptr %slot, ptr null)
  %half = call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %v, i64 1)
  call void @takes(ptr @llvm.trap)
  ret void
}

define void @assembly(ptr %p) {
  call void asm "", "r,=r"(i32 0)
  call void asm "", "=r,=r"()
  call void asm "", "r,r"(i32 0)
  call void asm "", "=*m"(ptr %p)
  call void asm "", "!i"()
  call void asm "", "{ax"(i32 0)
  ret void
}

define void @bundles(ptr %p) {
  call void @takes(ptr %p) [ "deopt"(), "deopt"() ]
  call void %p() [ "kcfi"(i64 1) ]
  ret void
}

define i32 @not_last(i32 %n) {
  %result = musttail call i32 @gives(i32 %n)
  %more = add i32 %result, 1
  ret i32 %more
}

define i32 @other_parameters(i64 %n) {
  %result = musttail call i32 @gives(i32 0)
  ret i32 %result
}
