; clave: build --passes gvn,dse
@count = global i32 0

declare ptr @malloc(i64)
declare void @free(ptr)
declare ptr @__errno_location() memory(none) nounwind willreturn
declare void @_ZdlPv(ptr) nobuiltin nounwind
declare noalias ptr @obtain(i64) allockind("alloc,uninitialized") "alloc-family"="own"
declare void @release(ptr allocptr) allockind("free") "alloc-family"="own"
declare void @use(...)

define void @malloc_may_set_errno_and_nothing_wider(ptr %wide) {
  %errno = call ptr @__errno_location()
  store i64 1, ptr %wide
  %before = load i32, ptr %errno
  %block = call ptr @malloc(i64 -1)
  %after = load i32, ptr %errno
  %one = load i64, ptr %wide
  call void (...) @use(ptr %block, i32 %before, i32 %after, i64 %one)
  ret void
}

define i32 @replaced_delete_sees_globals_but_not_the_block(ptr noalias %block) {
  store i32 1, ptr @count
  store i32 1, ptr %block
  call void @_ZdlPv(ptr %block) builtin
  %count = load i32, ptr @count
  store i32 2, ptr @count
  ret i32 %count
}

define i1 @unread_blocks_go() {
  %first = call ptr @malloc(i64 8)
  %second = call ptr @obtain(i64 8)
  %failed = icmp eq ptr %second, null
  store i64 1, ptr %second
  call void @free(ptr %first)
  call void @release(ptr %second)
  ret i1 %failed
}

define void @volatile_access_may_trap(ptr noalias %device) {
  store i32 1, ptr @count
  store volatile i32 0, ptr %device
  store i32 2, ptr @count
  ret void
}
