; clave: build --passes simplifycfg
declare void @use(i32)

define void @ordering(i32 %a, i32 %b) {
entry:
  %order = call i8 @llvm.ucmp.i8.i32(i32 %a, i32 %b)
  switch i8 %order, label %never [ i8 -1, label %less  i8 0, label %equal  i8 1, label %greater ]
less:
  call void @use(i32 -1)
  ret void
equal:
  call void @use(i32 0)
  ret void
greater:
  call void @use(i32 1)
  ret void
never:
  unreachable
}

define void @niche(i8 %tag) {
entry:
  %is_niche = icmp ult i8 %tag, 2
  %wide = zext i8 %tag to i64
  %variant = select i1 %is_niche, i64 %wide, i64 2
  switch i64 %variant, label %never [ i64 0, label %first  i64 1, label %second  i64 2, label %data ]
first:
  call void @use(i32 0)
  ret void
second:
  call void @use(i32 1)
  ret void
data:
  call void @use(i32 2)
  ret void
never:
  unreachable
}

define ptr @false_assumption(ptr %p, ptr %end) {
entry:
  %is_empty = icmp eq ptr %p, %end
  %next = select i1 %is_empty, ptr null, ptr %p
  br i1 %is_empty, label %never, label %some
never:
  call void @llvm.assume(i1 false)
  call void @use(i32 0)
  unreachable
some:
  ret ptr %next
}
