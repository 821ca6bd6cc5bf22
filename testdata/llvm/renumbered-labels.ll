; clave: build --passes mem2reg
@table = constant [2 x ptr] [ptr blockaddress(@dispatch, %4), ptr blockaddress(@dispatch, %named)]

define ptr @dispatch(ptr %0) {
  %2 = alloca ptr
  store ptr %0, ptr %2
  %3 = load ptr, ptr %2
  indirectbr ptr %3, [label %4, label %named]
4:
  ret ptr blockaddress(@dispatch, %4)
named:
  ret ptr null
}
