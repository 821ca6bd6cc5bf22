; clave: build --passes always-inline
; A scope that is named by a string is no distinct node, and still must not be shared by two inlined copies.
define internal void @copy(ptr %to, ptr %from) alwaysinline {
  %value = load i32, ptr %from, !alias.scope !2
  store i32 %value, ptr %to, !noalias !2
  ret void
}

define void @shift(ptr %first, ptr %second) noinline {
  call void @copy(ptr %second, ptr %first)
  call void @copy(ptr %first, ptr %second)
  ret void
}

!0 = !{!"domain"}
!1 = !{!"scope", !0}
!2 = !{!1}
