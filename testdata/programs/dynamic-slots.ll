; Dynamic slots are aligned, leave fixed slots and spilled values alone, and are freed by
; `stackrestore`: without that, the loop would take 4 GB of stack.
@format = constant [13 x i8] c"%ld %ld %ld\0A\00"
@size = global i64 40000

declare i32 @printf(ptr, ...)

define void @fill(ptr %bytes, i64 %size, i8 %byte) noinline {
  call void @llvm.memset.p0.i64(ptr %bytes, i8 %byte, i64 1, i1 true)
  %end = getelementptr i8, ptr %bytes, i64 %size
  %last = getelementptr i8, ptr %end, i64 -1
  store volatile i8 %byte, ptr %last
  ret void
}

define i32 @main() {
entry:
  %fixed = alloca i64, align 256
  store volatile i64 7, ptr %fixed
  %size = load volatile i64, ptr @size
  %kept = alloca i8, i64 %size
  call void @fill(ptr %kept, i64 %size, i8 3)
  br label %loop
loop:
  %round = phi i64 [ 0, %entry ], [ %next, %loop ]
  %stray = phi i64 [ 0, %entry ], [ %more, %loop ]
  %saved = call ptr @llvm.stacksave.p0()
  %slot = alloca i8, i64 %size, align 128
  call void @fill(ptr %slot, i64 %size, i8 9)
  %address = ptrtoint ptr %slot to i64
  %low = and i64 %address, 127
  %more = or i64 %stray, %low
  call void @llvm.stackrestore.p0(ptr %saved)
  %next = add i64 %round, 1
  %done = icmp eq i64 %next, 100000
  br i1 %done, label %exit, label %loop
exit:
  %first = load volatile i8, ptr %kept
  %three = zext i8 %first to i64
  %seven = load volatile i64, ptr %fixed
  %place = ptrtoint ptr %fixed to i64
  %offset = and i64 %place, 255
  %zero = or i64 %offset, %more
  call i32 (ptr, ...) @printf(ptr @format, i64 %three, i64 %seven, i64 %zero)
  ret i32 0
}
