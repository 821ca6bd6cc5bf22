; clave: build --passes memcpyopt,dse
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @make(ptr sret([32 x i8]) captures(none))
declare void @read(ptr readonly captures(none))
declare void @change(ptr captures(none))

define void @copy_of_a_copy(ptr %to, ptr %from) {
  %slot = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 32, i1 false)
  ret void
}

define void @original_changes(ptr %to, ptr %from) {
  %slot = alloca [32 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 32, i1 false)
  store i8 0, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 32, i1 false)
  ret void
}

define void @copy_of_a_fill(ptr %to) {
  %slot = alloca [32 x i8]
  call void @llvm.memset.p0.i64(ptr %slot, i8 7, i64 32, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %slot, i64 16, i1 false)
  ret void
}

define void @built_in_place(ptr noalias writable dead_on_unwind align 8 dereferenceable(40) %result) {
  %slot = alloca [32 x i8], align 8
  call void @make(ptr noalias sret([32 x i8]) %slot)
  %field = getelementptr i8, ptr %result, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %field, ptr %slot, i64 32, i1 false)
  ret void
}

define void @caller_would_see_it_on_unwinding(ptr noalias writable align 8 dereferenceable(32) %result) {
  %slot = alloca [32 x i8], align 8
  call void @make(ptr noalias sret([32 x i8]) %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %slot, i64 32, i1 false)
  ret void
}

define void @moved(i1 %c) {
entry:
  %old = alloca [32 x i8]
  %new = alloca [32 x i8]
  call void @make(ptr noalias sret([32 x i8]) %old)
  br i1 %c, label %move, label %keep
move:
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 32, i1 false)
  call void @change(ptr noalias %new)
  ret void
keep:
  call void @change(ptr noalias %old)
  ret void
}

define void @both_are_live() {
  %old = alloca [32 x i8]
  %new = alloca [32 x i8]
  call void @make(ptr noalias sret([32 x i8]) %old)
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 32, i1 false)
  call void @change(ptr noalias %new)
  call void @read(ptr noalias %old)
  ret void
}

define void @argument(ptr noalias %from) {
  %slot = alloca [32 x i8], align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 32, i1 false)
  call void @read(ptr noalias %slot)
  ret void
}
