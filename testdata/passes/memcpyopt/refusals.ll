; clave: build --passes memcpyopt,dse
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @make(ptr captures(none))
declare void @read(ptr readonly captures(none))
declare void @compare(ptr captures(address))

; The callees may tag their accesses with different types.
define void @copy_may_change_the_type(ptr noalias %from) {
  %floats = alloca [32 x i8]
  %ints = alloca [32 x i8]
  call void @make(ptr %floats)
  call void @llvm.memcpy.p0.p0.i64(ptr %ints, ptr %floats, i64 32, i1 false)
  call void @read(ptr %ints)
  ret void
}

define void @assignment_keeps_the_type() {
  %first = alloca [32 x i8]
  %second = alloca [32 x i8]
  call void @make(ptr %first)
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 32, i1 false), !tbaa.struct !{}
  call void @read(ptr %second)
  ret void
}

define void @move_onto_itself_may_change_the_type(ptr %p) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 32, i1 false)
  ret void
}

define void @earlier_call_saved_the_address() {
  %kept = alloca [32 x i8]
  %temporary = alloca [32 x i8]
  call void @compare(ptr noalias %kept)
  call void @compare(ptr noalias %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %temporary, i64 32, i1 false)
  call void @read(ptr noalias %kept)
  ret void
}
