// clave: opt --inline --convert-to-llvm --symbol-dce --verify-each
func.func private @element(%buffer: memref<4xi32>, %at: index) -> (i32, index) {
  %value = memref.load %buffer[%at] : memref<4xi32>
  return %value, %at : i32, index
}

func.func @second(%buffer: memref<4xi32>) -> i32 {
  %one = arith.constant 1 : index
  %value, %at = call @element(%buffer, %one) : (memref<4xi32>, index) -> (i32, index)
  return %value : i32
}
