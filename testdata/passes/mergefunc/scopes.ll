; clave: build --passes mergefunc
; The two bodies are equal but for the scopes that their numbers stand for.
define internal i32 @a(ptr %p, ptr %q) unnamed_addr noinline {
  %x = load i32, ptr %q, !noalias !2
  store i32 7, ptr %p, !alias.scope !2
  %y = load i32, ptr %q, !noalias !2
  %r = add i32 %x, %y
  ret i32 %r
}
define internal i32 @b(ptr %p, ptr %q) unnamed_addr noinline {
  %x = load i32, ptr %q, !noalias !4
  store i32 7, ptr %p, !alias.scope !2
  %y = load i32, ptr %q, !noalias !4
  %r = add i32 %x, %y
  ret i32 %r
}
@both = global [2 x ptr] [ptr @a, ptr @b]
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!3 = distinct !{!3, !0}
!4 = !{!3}
