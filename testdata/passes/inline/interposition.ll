; clave: build -O2
; The dynamic linker may replace @open and @limit, but not @closed.

@limit = constant i32 1

define i32 @open() {
  ret i32 2
}

define dso_local i32 @closed() {
  ret i32 3
}

define void @caller(ptr %out) {
  %unused = call i32 @open()
  %limit = load i32, ptr @limit
  %closed = call i32 @closed()
  %sum = add i32 %limit, %closed
  store i32 %sum, ptr %out
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
