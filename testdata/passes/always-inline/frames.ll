; clave: build --passes always-inline
%pair = type { i64, i64 }

declare void @use(ptr)

define internal void @fixed() alwaysinline {
  %buffer = alloca [16 x i8]
  call void @use(ptr %buffer)
  ret void
}

define internal void @variable(i64 %bytes) alwaysinline {
  %buffer = alloca i8, i64 %bytes
  call void @use(ptr %buffer)
  ret void
}

define internal void @copied(ptr byval(%pair) align 16 %own) alwaysinline {
  store i64 0, ptr %own
  ret void
}

define internal void @tail(ptr %pointer) alwaysinline {
  tail call void @use(ptr %pointer)
  ret void
}

define void @slots_are_released_in_each_round(i64 %bytes) {
entry:
  br label %loop
loop:
  call void @fixed()
  call void @variable(i64 %bytes)
  br label %loop
}

define void @byval_is_copied(ptr %original) {
  call void @copied(ptr byval(%pair) align 16 %original)
  ret void
}

define void @tail_marker_goes() {
  %slot = alloca i32
  call void @tail(ptr %slot)
  ret void
}
