; clave: build --passes indvars,adce
target datalayout = "e-i64:64-n8:16:32:64"

define void @widened(ptr %array, i32 %start, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  %element = getelementptr i32, ptr %array, i64 %index
  store i32 %i, ptr %element
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @may_wrap(ptr %array, i32 %start, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %index = zext i32 %i to i64
  %element = getelementptr i32, ptr %array, i64 %index
  store i32 0, ptr %element
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
