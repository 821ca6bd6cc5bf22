; Linked with first.ll.

%pair = type { i64, i64 }
$shared = comdat any

@weak_then_strong = global i32 2
@both_weak = weak global i32 2
@tentative = common global [8 x i8] zeroinitializer
@wide = global %pair zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 2, ptr @helper, ptr null }]

declare void @maybe()

define void @defined_later({ i32, i32 } %pair) {
  call void @maybe()
  ret void
}

define internal void @helper() {
  call void @shared()
  ret void
}

define linkonce_odr void @shared() comdat {
second:
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"uwtable", i32 2}
