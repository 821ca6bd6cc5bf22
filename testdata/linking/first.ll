; Linked with second.ll.

%pair = type { i32, i32 }
$shared = comdat any

@weak_then_strong = weak global i32 1
@both_weak = weak global i32 1
@tentative = common global [2 x i8] zeroinitializer
@unused = private constant i32 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @helper, ptr null }]

declare void @defined_later(%pair)
declare extern_weak void @maybe()

define internal void @helper() {
  call void @defined_later(%pair zeroinitializer)
  call void @shared()
  call void @maybe()
  ret void
}

define linkonce_odr void @shared() comdat {
first:
  ret void
}

define linkonce_odr void @never_called() {
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"uwtable", i32 1}
