; clave: build -O2
; Before LLVM 19, branch weights cannot say that they come from a hint.
define void @f(i1 %condition) {
  %likely = call i1 @llvm.expect.i1(i1 %condition, i1 true)
  br i1 %likely, label %then, label %end
then:
  call void @g()
  br label %end
end:
  ret void
}

declare i1 @llvm.expect.i1(i1, i1)
declare void @g()

!llvm.ident = !{!0}
!0 = !{!"clang version 15.0.7"}
