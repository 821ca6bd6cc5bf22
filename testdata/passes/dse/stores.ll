; clave: build --passes dse
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @use(ptr)
declare void @may_unwind() memory(none)
declare void @free(ptr)

define void @overwritten_on_all_paths(i1 %c, ptr %p, ptr %q) {
  store i32 0, ptr %p
  br i1 %c, label %left, label %right
left:
  store i64 1, ptr %p
  ret void
right:
  store i16 2, ptr %p
  %high = getelementptr i8, ptr %p, i64 2
  store i16 3, ptr %high
  ret void
}

define i32 @observed(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %x = load i32, ptr %q
  store i32 2, ptr %p
  call void @may_unwind()
  store volatile i32 3, ptr %p
  store i32 4, ptr %p
  ret i32 %x
}

define void @dying(ptr %heap, i64 %i) {
  %slot = alloca i32
  %unread = alloca [8 x i32]
  %element = getelementptr i32, ptr %unread, i64 %i
  store i32 0, ptr %element
  store i32 1, ptr %slot
  call void @use(ptr %slot)
  store i32 2, ptr %slot
  store i32 3, ptr %heap
  call void @free(ptr %heap)
  ret void
}

define void @no_change(ptr %p, ptr %q) {
  %x = load i32, ptr %p
  store i32 %x, ptr %p
  call void @llvm.memset.p0.i64(ptr %q, i8 0, i64 16, i1 false)
  store ptr null, ptr %q
  store i32 %x, ptr %p
  ret void
}

define void @next_iteration_has_another_address(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %element = getelementptr i32, ptr %a, i64 %i
  store i32 0, ptr %element
  %more = icmp ult i64 %i, %n
  br i1 %more, label %latch, label %exit
latch:
  store i32 1, ptr %element
  %next = add i64 %i, 1
  br label %loop
exit:
  ret void
}
