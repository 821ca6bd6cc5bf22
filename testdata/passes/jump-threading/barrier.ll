; clave: build --passes jump-threading
; The barrier is convergent, though its declaration does not say so.
target triple = "nvptx64-nvidia-cuda"
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define ptx_kernel void @kernel(ptr %shared, ptr %out) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %leads = icmp eq i32 %thread, 0
  br i1 %leads, label %publish, label %meet
publish:
  store i32 1, ptr %shared
  br label %meet
meet:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br i1 %leads, label %done, label %read
read:
  %value = load i32, ptr %shared
  store i32 %value, ptr %out
  br label %done
done:
  ret void
}
