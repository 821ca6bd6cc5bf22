// clave: build --passes convert-to-llvm --verify-each
// What cannot be lowered keeps its dialect, so the output is valid MLIR.
func.func @attributes(%buffer: memref<i32> {llvm.noalias}, %n: i32 {llvm.signext}) {
  return
}

func.func @tensors(%t: tensor<4xi32, "packed">, %n: index) -> (tensor<4xi32, "packed">, index) {
  %twice = arith.addi %n, %n : index
  return %t, %twice : tensor<4xi32, "packed">, index
}

func.func @caller(%n: index) -> index {
  %t = arith.constant dense<1> : tensor<4xi32, "packed">
  %r:2 = call @tensors(%t, %n) : (tensor<4xi32, "packed">, index) -> (tensor<4xi32, "packed">, index)
  return %r#1 : index
}
