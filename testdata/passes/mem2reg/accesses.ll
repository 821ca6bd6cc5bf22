; clave: build --passes mem2reg

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define i32 @lifetime_markers_go(i32 %value) {
  %x = alloca i32
  call void @llvm.lifetime.start.p0(ptr %x)
  store i32 %value, ptr %x
  %result = load i32, ptr %x
  call void @llvm.lifetime.end.p0(ptr %x)
  ret i32 %result
}

define ptr @stored_address_stays(ptr %out) {
  %x = alloca ptr
  store ptr %x, ptr %out
  %result = load ptr, ptr %x
  ret ptr %result
}

define ptr @address_stored_in_itself_stays() {
  %x = alloca ptr
  store ptr %x, ptr %x
  %result = load ptr, ptr %x
  ret ptr %result
}

define i32 @address_stored_in_a_promoted_slot_goes() {
  %x = alloca i32
  %pointer = alloca ptr
  store ptr %x, ptr %pointer
  %again = load ptr, ptr %pointer
  store i32 7, ptr %again
  %result = load i32, ptr %x
  ret i32 %result
}

define i32 @volatile_stays() {
  %x = alloca i32
  store i32 1, ptr %x
  %result = load volatile i32, ptr %x
  ret i32 %result
}

define i8 @mistyped_stays() {
  %x = alloca i32
  store i32 1, ptr %x
  %result = load i8, ptr %x
  ret i8 %result
}

define i32 @array_stays(i64 %index) {
  %x = alloca i32, i32 4
  store i32 1, ptr %x
  %item = getelementptr i32, ptr %x, i64 %index
  %result = load i32, ptr %item
  ret i32 %result
}
