; clave: check
%struct.point = type { i32, i32 }
$group = comdat any
@counter = global i32 0, comdat($grup)

define i32 @value(i32 %length) {
entry:
  %sum = add i32 %lenght, 1
  br label %exti
exit:
  ret i32 %sum
}

define void @global() {
  store i32 0, ptr @countr
  ret void
}

define void @type() {
  %slot = alloca %struct.piont
  ret void
}

define void @twice() {
  %x = add i32 1, 2
  %x = add i32 3, 4
  ret void
}

define void @numbering(i32 %0) {
  %1 = add i32 %0, 1
  ret void
}

define void @node() {
  ret void, !dbg !7
}

define i64 @mistyped(i32 %narrow) {
  ret i64 %narrow
}
