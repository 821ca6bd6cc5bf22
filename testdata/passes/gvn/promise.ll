; clave: build --passes function-attrs,gvn
; `llvm.coro.promise` returns a pointer into its argument, although it is declared `captures(none)`.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare void @llvm.coro.end(ptr, i1, token)
declare ptr @llvm.coro.promise(ptr captures(none), i32, i1) nounwind memory(none)
declare noalias ptr @malloc(i64)

define internal ptr @task() presplitcoroutine {
  %promise = alloca i32, align 4
  %id = call token @llvm.coro.id(i32 4, ptr %promise, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  store i32 1, ptr %promise
  %way = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %way, label %leave [ i8 0, label %resumed  i8 1, label %resumed ]
resumed:
  br label %leave
leave:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

define void @clear(ptr %handle) noinline {
  %promise = call ptr @llvm.coro.promise(ptr %handle, i32 4, i1 false)
  store i32 0, ptr %promise
  ret void
}

define i32 @main() {
  %handle = call ptr @task()
  call void @clear(ptr %handle)
  %promise = call ptr @llvm.coro.promise(ptr %handle, i32 4, i1 false)
  %status = load i32, ptr %promise
  ret i32 %status
}
