// clave: build -O0 --emit llvm --verify-each
func.func @unknown(%n: i32) -> i32 {
  %result = "test.mystery"(%n) : (i32) -> i32
  return %result : i32
}

func.func @tensors(%t: tensor<4xf32, "packed">) {
  return
}

func.func @odd_layout(%n: index) {
  %buffer = memref.alloc(%n) : memref<?xf32, strided<[2]>>
  memref.dealloc %buffer : memref<?xf32, strided<[2]>>
  return
}
