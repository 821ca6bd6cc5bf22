; clave: build --passes instcombine
target datalayout = "e-i64:64-n8:16:32:64"

declare void @use(...)

define void @steps(ptr %p, i64 %i) {
  %field = getelementptr inbounds { i64, [4 x i32] }, ptr %p, i32 0, i32 1
  %constant = getelementptr [4 x i32], ptr %field, i64 0, i64 2
  %variable = getelementptr inbounds [4 x i32], ptr %field, i64 0, i64 %i
  %back = getelementptr i64, ptr %field, i64 -1
  call void (...) @use(ptr %constant, ptr %variable, ptr %back)
  ret void
}

define void @length_of_a_slice(ptr %start, i64 %length) {
  %end = getelementptr inbounds i32, ptr %start, i64 %length
  %high = ptrtoint ptr %end to i64
  %low = ptrtoint ptr %start to i64
  %bytes = sub i64 %high, %low
  %count = sdiv exact i64 %bytes, 4
  %empty = icmp eq ptr %start, %end
  %wrapping = getelementptr i32, ptr %start, i64 %length
  %may_wrap_around = icmp eq ptr %start, %wrapping
  call void (...) @use(i64 %count, i1 %empty, i1 %may_wrap_around)
  ret void
}

define i1 @niche(i1 %present, ptr nonnull %p) {
  %option = select i1 %present, ptr %p, ptr null
  %bits = ptrtoint ptr %option to i64
  %some = icmp ne i64 %bits, 0
  ret i1 %some
}
