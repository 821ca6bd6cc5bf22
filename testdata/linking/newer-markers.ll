; Linked with older-markers.ll.

declare void @llvm.lifetime.start.p0(ptr captures(none))

define void @newer() {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  ret void
}
