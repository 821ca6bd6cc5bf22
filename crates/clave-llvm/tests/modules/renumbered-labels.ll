; ModuleID = '<stdin>'
source_filename = "<stdin>"

@table = constant [2 x ptr] [ptr blockaddress(@dispatch, %4), ptr blockaddress(@dispatch, %named)]

define ptr @dispatch(ptr %0) {
  %2 = alloca ptr, align 8
  store ptr %0, ptr %2, align 8
  %3 = load ptr, ptr %2, align 8
  indirectbr ptr %3, [label %4, label %named]

4:                                                ; preds = %1
  ret ptr blockaddress(@dispatch, %4)

named:                                            ; preds = %1
  ret ptr null
}
