; clave: build --passes loop-rotate
; Rotating this loop would copy the `alloca`, and give its lifetime markers a phi.

@rounds = global i32 3

define i32 @main() {
entry:
  %rounds = load volatile i32, ptr @rounds
  br label %header
header:
  %index = phi i32 [ 0, %entry ], [ %next, %body ]
  %slot = alloca i32
  %more = icmp slt i32 %index, %rounds
  br i1 %more, label %body, label %exit
body:
  call void @llvm.lifetime.start.p0(ptr %slot)
  store volatile i32 %index, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  %next = add i32 %index, 1
  br label %header
exit:
  ret i32 0
}
