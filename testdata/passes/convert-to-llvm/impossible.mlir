// clave: build -O0 --emit llvm
func.func @unknown(%n: i32) -> i32 {
  %result = "test.mystery"(%n) : (i32) -> i32
  return %result : i32
}

func.func @tensors(%t: tensor<4xf32>) {
  return
}
