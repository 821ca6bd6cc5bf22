; clave: build --passes tailcallelim
declare i32 @work(ptr)
declare i32 @read(ptr captures(none))

define i32 @marked(ptr %pointer) {
  %early = call i32 @work(ptr %pointer)
  %result = call i32 @work(ptr %pointer)
  ret i32 %result
}

define i32 @slot_is_passed() {
  %slot = alloca i32
  %result = call i32 @read(ptr %slot)
  ret i32 %result
}

define i32 @slot_has_escaped() {
  %slot = alloca i32
  %early = call i32 @work(ptr %slot)
  %result = call i32 @work(ptr null)
  ret i32 %result
}

define i32 @argument_is_on_the_stack(ptr byval(i32) %own) {
  %result = call i32 @work(ptr %own)
  ret i32 %result
}
