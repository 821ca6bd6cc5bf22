; clave: build --passes instcombine,loop-vectorize --target x86_64-unknown-linux-gnu
declare i32 @llvm.umin.i32(i32, i32)

define void @bytes(ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i8, ptr %b, i64 %i
  %value = load i8, ptr %from
  %wide = zext i8 %value to i32
  %sum = add nuw nsw i32 %wide, 40
  %clamped = call i32 @llvm.umin.i32(i32 %sum, i32 255)
  %byte = trunc i32 %clamped to i8
  store i8 %byte, ptr %from
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 256
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @wide_registers(ptr %b) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %value = load i32, ptr %from
  %new = add i32 %value, 1
  store i32 %new, ptr %from
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 256
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @no_registers(ptr %b) "target-features"="-sse2" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %value = load i32, ptr %from
  %new = add i32 %value, 1
  store i32 %new, ptr %from
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 256
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
