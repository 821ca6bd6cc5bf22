; clave: build --passes gvn
; Each round saves a slot, scribbles on it and restores it, so it ends as it began.
@seven = constant [40 x i32] [i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7,
  i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7,
  i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7, i32 7]
@rounds = global i64 9

define i32 @main() {
entry:
  %slot = alloca [40 x i32]
  %saved = alloca [40 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @seven, i64 160, i1 false)
  %count = load volatile i64, ptr @rounds
  br label %test

test:
  %index = phi i64 [ 0, %entry ], [ %next, %round ]
  %goes_on = icmp ne i64 %index, %count
  br i1 %goes_on, label %round, label %done

round:
  call void @llvm.memcpy.p0.p0.i64(ptr %saved, ptr %slot, i64 160, i1 false)
  %word = getelementptr inbounds i32, ptr %slot, i64 %index
  store i32 1, ptr %word
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %saved, i64 160, i1 false)
  %next = add i64 %index, 1
  br label %test

done:
  %first = load i32, ptr %slot
  %status = sub i32 %first, 7
  ret i32 %status
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
