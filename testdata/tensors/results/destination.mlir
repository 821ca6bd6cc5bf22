// `materialize_in_destination` writes to the caller's buffer, also if its result is not used.

func.func private @set(%target: tensor<2xi32> {bufferization.writable = true}, %value: i32) attributes {no_inline} {
  %filled = tensor.splat %value : tensor<2xi32>
  %unused = bufferization.materialize_in_destination %filled in %target : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %buffer = memref.alloca() : memref<4xi32>
  linalg.fill ins(%one : i32) outs(%buffer : memref<4xi32>)
  %whole = bufferization.to_tensor %buffer restrict writable : memref<4xi32> to tensor<4xi32>
  %odd = tensor.extract_slice %whole[1] [2] [2] : tensor<4xi32> to tensor<2xi32>
  call @set(%odd, %two) : (tensor<2xi32>, i32) -> ()
  %lanes = vector.load %buffer[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %lanes : vector<4xi32>
  return
}
