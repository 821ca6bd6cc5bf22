; clave: build --passes tailcallelim
declare void @use(ptr)

define void @argument_on_the_stack(ptr inalloca(i32) %argument) {
  call void @use(ptr %argument)
  ret void
}

define void @restores_the_stack(i32 %count) {
  %saved = call ptr @llvm.stacksave.p0()
  %slot = alloca i32, i32 %count
  call void @llvm.stackrestore.p0(ptr %saved)
  ret void
}
