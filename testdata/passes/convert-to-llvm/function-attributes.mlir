// clave: build -O2 --emit llvm --verify-each
func.func @replaceable() -> i32 attributes {llvm.linkage = #llvm.linkage<weak>} {
  %three = arith.constant 3 : i32
  return %three : i32
}

func.func @writes_a_copy(%slot: !llvm.ptr {llvm.byval = i32}, %value: i32) {
  llvm.store %value, %slot : i32, !llvm.ptr
  return
}

func.func private @takes_a_byte(i8 {llvm.signext})
func.func private @printf(!llvm.ptr, f64) -> i32 attributes {func.varargs = true}

func.func @caller(%pointer: !llvm.ptr, %byte: i8, %number: f64) -> i32 {
  %value = call @replaceable() : () -> i32
  call @writes_a_copy(%pointer, %value) : (!llvm.ptr, i32) -> ()
  call @takes_a_byte(%byte) : (i8) -> ()
  %count = call @printf(%pointer, %number) : (!llvm.ptr, f64) -> i32
  return %value : i32
}
