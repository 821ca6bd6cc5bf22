; clave: build --passes gvn
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @clobber()
declare void @may_exit() memory(none)

define i32 @both_paths(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %left, label %right
left:
  %p4 = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %p4
  br label %join
right:
  store i64 u0x200000000, ptr %q
  br label %join
join:
  %base = phi ptr [ %p, %left ], [ %q, %right ]
  %field = getelementptr i32, ptr %base, i64 1
  %x = load i32, ptr %field
  ret i32 %x
}

define i32 @one_path_lacks_it(i1 %c, ptr %p) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %call, label %join
call:
  call void @clobber()
  br label %join
join:
  %x = load i32, ptr %p
  ret i32 %x
}

define i32 @load_may_not_be_reached(i1 %c, ptr %p) {
entry:
  br i1 %c, label %store, label %join
store:
  store i32 1, ptr %p
  br label %join
join:
  call void @may_exit()
  %x = load i32, ptr %p
  ret i32 %x
}

define void @carried_round_a_loop(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %here
  %double = add i32 %x, %x
  %next = add i64 %i, 1
  %there = getelementptr i32, ptr %a, i64 %next
  store i32 %double, ptr %there
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define i32 @transfers(ptr noalias %p, ptr %q) {
  %slot = alloca [16 x i8]
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %p, i64 16, i1 false)
  store i32 0, ptr %p
  %x = load i32, ptr %slot
  ret i32 %x
}

define i32 @equal_arguments(i1 %c, i32 %a) {
entry:
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %x = phi i32 [ %a, %entry ], [ 1, %other ]
  %y = phi i32 [ %a, %entry ], [ 1, %other ]
  %zero = sub i32 %x, %y
  ret i32 %zero
}
