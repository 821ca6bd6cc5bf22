; clave: build --passes function-attrs,inline
; What the passes bring in is spelled as LLVM 15 reads it.
@vtable = external constant { [3 x ptr] }
@slot = global ptr getelementptr inbounds ({ [3 x ptr] }, ptr @vtable, i32 0, inrange i32 0, i32 2)

declare void @use(ptr nocapture)
declare i64 @length(ptr nocapture) argmemonly readonly

define internal void @scratch(i64 %count) alwaysinline {
  %fixed = alloca i64, align 8
  call void @use(ptr %fixed)
  %sized = alloca i8, i64 %count, align 1
  call void @use(ptr %sized)
  ret void
}

define i64 @caller(ptr %text) {
  %count = call i64 @length(ptr %text)
  call void @scratch(i64 %count)
  ret i64 %count
}

!llvm.ident = !{!0}
!0 = !{!"clang version 15.0.7"}
