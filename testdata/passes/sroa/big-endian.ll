; clave: build --passes sroa
target datalayout = "E-ni:1"

define i8 @first_byte_is_the_highest() {
  %slot = alloca i32
  store i32 u0x01020304, ptr %slot
  %x = load i8, ptr %slot
  ret i8 %x
}

define i32 @halves(i16 %high, i16 %low) {
  %slot = alloca i32
  %second = getelementptr i8, ptr %slot, i64 2
  store i16 %high, ptr %slot
  store i16 %low, ptr %second
  %x = load i32, ptr %slot
  ret i32 %x
}

define i64 @non_integral_pointer_has_no_bits(ptr addrspace(1) %p) {
  %slot = alloca i64
  store ptr addrspace(1) %p, ptr %slot
  %x = load i64, ptr %slot
  ret i64 %x
}
