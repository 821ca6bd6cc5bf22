; clave: build --passes argpromotion

declare void @observe()

define internal i64 @at_start(ptr %pair, i64 %extra) {
  %first = load i64, ptr %pair, align 8
  %field = getelementptr inbounds i8, ptr %pair, i64 8
  %second = load i64, ptr %field, align 8
  call void @observe()
  %sum = add i64 %first, %second
  ret i64 %sum
}

define internal i32 @frozen(ptr noalias readonly align 4 dereferenceable(4) %cell) {
  call void @observe()
  %value = load i32, ptr %cell, align 4
  ret i32 %value
}

; The call may change the cell, and the branch may guard it.
define internal i32 @after_a_call(ptr dereferenceable(4) %cell) {
  call void @observe()
  %value = load i32, ptr %cell, align 4
  ret i32 %value
}

define internal i32 @guarded(ptr noalias readonly %cell, i1 %is_valid) {
  br i1 %is_valid, label %read, label %skip
read:
  %value = load i32, ptr %cell, align 4
  ret i32 %value
skip:
  ret i32 0
}

define void @main(ptr %memory, i1 %is_valid) {
  %a = call i64 @at_start(ptr %memory, i64 1)
  %b = call i32 @frozen(ptr %memory)
  %c = call i32 @after_a_call(ptr %memory)
  %d = call i32 @guarded(ptr %memory, i1 %is_valid)
  ret void
}
