; clave: build --passes gvn
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

@first = global i32 0
@second = global i32 0
@other_name = alias i32, ptr @first

declare void @use(...)
declare void @borrow(ptr captures(none))
declare void @share(ptr readonly captures(address, read_provenance))
declare void @local(ptr) memory(argmem: write)

define void @globals() {
  store i32 1, ptr @first
  store i32 2, ptr @second
  %one = load i32, ptr @first
  store i32 3, ptr @other_name
  %unknown = load i32, ptr @first
  call void (...) @use(i32 %one, i32 %unknown)
  ret void
}

define void @escapes(ptr noalias %exclusive) {
  %borrowed = alloca i32
  %shared = alloca i32
  %escaped = alloca i32
  call void @borrow(ptr %borrowed)
  call void (...) @use(ptr %escaped)
  store i32 1, ptr %borrowed
  store i32 2, ptr %shared
  store i32 3, ptr %exclusive
  store i32 4, ptr %escaped
  call void @local(ptr @first)
  %four = load i32, ptr %escaped
  call void @share(ptr %shared)
  %one = load i32, ptr %borrowed
  %two = load i32, ptr %shared
  %three = load i32, ptr %exclusive
  %unknown = load i32, ptr %escaped
  call void (...) @use(i32 %one, i32 %two, i32 %three, i32 %four, i32 %unknown)
  ret void
}

define void @offsets(ptr %p, i64 %i, i64 %j) {
  %next = add i64 %i, 1
  %key = getelementptr { i32, i32 }, ptr %p, i64 %i, i32 0
  %next_key = getelementptr { i32, i32 }, ptr %p, i64 %next, i32 0
  %any_value = getelementptr { i32, i32 }, ptr %p, i64 %j, i32 1
  %any_key = getelementptr { i32, i32 }, ptr %p, i64 %j, i32 0
  store i32 1, ptr %key
  store i32 2, ptr %next_key
  store i32 3, ptr %any_value
  %one = load i32, ptr %key
  store i32 4, ptr %any_key
  %unknown = load i32, ptr %key
  call void (...) @use(i32 %one, i32 %unknown)
  ret void
}

define void @tags(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !{!3, !2, i64 0}
  store i32 2, ptr %q, !tbaa !{!3, !2, i64 4}
  %one = load i32, ptr %p, !tbaa !{!3, !2, i64 0}
  store i8 3, ptr %q, !tbaa !{!1, !1, i64 0}
  %unknown = load i32, ptr %p, !tbaa !{!3, !2, i64 0}
  call void (...) @use(i32 %one, i32 %unknown)
  ret void
}

define i32 @fence(ptr %p) {
  store i32 1, ptr %p
  fence acquire
  %unknown = load i32, ptr %p
  ret i32 %unknown
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"pair", !2, i64 0, !2, i64 4}
