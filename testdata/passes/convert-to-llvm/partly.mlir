// clave: build --passes convert-to-llvm --verify-each
// What cannot be lowered keeps its dialect, so the output is valid MLIR.
func.func @attributes(%buffer: memref<i32> {llvm.noalias}, %n: i32 {llvm.signext}) {
  return
}

func.func @tensors(%t: tensor<4xi32>, %n: index) -> (tensor<4xi32>, index) {
  %twice = arith.addi %n, %n : index
  return %t, %twice : tensor<4xi32>, index
}

func.func @caller(%n: index) -> index {
  %t = arith.constant dense<1> : tensor<4xi32>
  %r:2 = call @tensors(%t, %n) : (tensor<4xi32>, index) -> (tensor<4xi32>, index)
  return %r#1 : index
}
