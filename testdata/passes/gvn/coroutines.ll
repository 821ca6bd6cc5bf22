; clave: build --passes early-cse,licm,gvn

@counter = thread_local global i32 0

declare i64 @pthread_self() nounwind willreturn memory(none)
declare ptr @llvm.threadlocal.address.p0(ptr) nounwind willreturn speculatable memory(none)
declare i8 @llvm.coro.suspend(token, i1) nounwind
declare void @use(i64, ptr)

; It may resume on another thread, so both questions are asked again in each round.
define void @coroutine() presplitcoroutine {
entry:
  %thread = call i64 @pthread_self()
  %address = call ptr @llvm.threadlocal.address.p0(ptr @counter)
  call void @use(i64 %thread, ptr %address)
  br label %loop

loop:
  %thread.now = call i64 @pthread_self()
  %address.now = call ptr @llvm.threadlocal.address.p0(ptr @counter)
  call void @use(i64 %thread.now, ptr %address.now)
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  br label %loop
}

; A plain function stays on its thread.
define void @plain() {
  %thread = call i64 @pthread_self()
  call void @use(i64 %thread, ptr null)
  %again = call i64 @pthread_self()
  call void @use(i64 %again, ptr null)
  ret void
}
