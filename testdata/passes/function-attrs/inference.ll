; clave: build --passes function-attrs
@global = global ptr null

declare i64 @strlen(ptr)

define void @copy(ptr %to, ptr %from) {
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

define void @through_a_callee(ptr %to) {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @copy(ptr %to, ptr %slot)
  ret void
}

define void @written_after_it_escapes(ptr %pointer) {
  store ptr %pointer, ptr @global
  %again = load ptr, ptr @global
  store i32 0, ptr %again
  ret void
}

define i1 @tested(ptr %pointer) {
  %absent = icmp eq ptr %pointer, null
  ret i1 %absent
}

define i64 @library(ptr %text) {
  %length = call i64 @strlen(ptr %text)
  ret i64 %length
}

define i64 @not_the_library(ptr %text) {
  %length = call i64 @strlen(ptr %text) nobuiltin
  ret i64 %length
}

define void @may_loop(i1 %stay) {
entry:
  br label %loop
loop:
  br i1 %stay, label %loop, label %done
done:
  ret void
}

define void @recursive() {
  call void @recursive()
  ret void
}

define linkonce_odr void @inexact() {
  ret void
}
