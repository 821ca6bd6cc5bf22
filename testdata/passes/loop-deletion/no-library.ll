; clave: build --passes loop-deletion
; This target has no `strlen`.
target triple = "wasm32-unknown-unknown"

define ptr @end_of(ptr %text) {
entry:
  br label %round

round:
  %here = phi ptr [ %text, %entry ], [ %next, %round ]
  %byte = load i8, ptr %here
  %next = getelementptr inbounds i8, ptr %here, i32 1
  %goes_on = icmp ne i8 %byte, 0
  br i1 %goes_on, label %round, label %done

done:
  ret ptr %here
}
