; clave: build --passes early-cse

declare void @use(...)
declare i32 @reader(ptr) nounwind willreturn memory(read)

define void @commuted_with_common_flags(i32 %a, i32 %b) {
  %x = add nuw nsw i32 %a, %b
  %y = add nsw i32 %b, %a
  %less = icmp slt i32 %a, %b
  %greater = icmp sgt i32 %b, %a
  call void (...) @use(i32 %x, i32 %y, i1 %less, i1 %greater)
  ret void
}

define void @siblings_share_nothing(i1 %c, i32 %a) {
  br i1 %c, label %left, label %right
left:
  %x = mul i32 %a, %a
  call void (...) @use(i32 %x)
  ret void
right:
  %y = mul i32 %a, %a
  call void (...) @use(i32 %y)
  ret void
}

define void @generations(ptr %p, ptr %q, i32 %a) {
  store i32 %a, ptr %p
  %forwarded = load i32, ptr %p
  %first = call i32 @reader(ptr %p)
  %same = call i32 @reader(ptr %p)
  store i32 0, ptr %q
  %reloaded = load i32, ptr %p, !range !{i32 0, i32 4}
  %again = load i32, ptr %p
  %other = call i32 @reader(ptr %p)
  %volatile = load volatile i32, ptr %p
  call void (...) @use(i32 %forwarded, i32 %first, i32 %same, i32 %reloaded, i32 %again, i32 %other, i32 %volatile)
  ret void
}

define void @conditions(i32 %a, i32 %b, ptr %p, ptr %q) {
  %seven = icmp eq i32 %a, 7
  %less = icmp ult i32 %a, %b
  %same = icmp eq ptr %p, %q
  %some = and i1 %less, %same
  %all = and i1 %seven, %some
  %other = icmp ult i32 %b, 9
  br i1 %all, label %then, label %else
then:
  call void (...) @use(i32 %a, i1 %less, ptr %p)
  ret void
else:
  call void (...) @use(i32 %a, i1 %less, i1 %all)
  br i1 %other, label %small, label %end
small:
  %negated = icmp uge i32 %b, 9
  call void (...) @use(i1 %negated)
  ret void
end:
  ret void
}

define i32 @decided_select(i1 %c, i32 %a, i32 %b, ptr %p) {
  %chosen = select i1 %c, i32 %a, i32 %b
  %null = icmp eq ptr %p, null
  %same = select i1 %null, ptr null, ptr %p
  br i1 %c, label %then, label %else
then:
  call void @llvm.assume(i1 %c)
  call void (...) @use(ptr %same)
  ret i32 %chosen
else:
  ret i32 %chosen
}
