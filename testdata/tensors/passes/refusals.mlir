// clave: build --emit llvm

func.func @parameter(%target: tensor<4xf32>, %source: tensor<4xf32>) {
  %0 = bufferization.materialize_in_destination %source in %target : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

func.func @still_read(%target: tensor<4xf32> {bufferization.writable = true}, %source: tensor<4xf32>, %i: index) -> f32 {
  %0 = bufferization.materialize_in_destination %source in %target : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %target[%i] : tensor<4xf32>
  return %old : f32
}

func.func @carried(%buffer: memref<4xf32>, %source: tensor<4xf32>, %n: index) {
  %target = bufferization.to_tensor %buffer restrict : memref<4xf32> to tensor<4xf32>
  %0 = affine.for %i = 0 to %n iter_args(%carried = %target) -> tensor<4xf32> {
    %1 = bufferization.materialize_in_destination %source in %carried : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    affine.yield %1 : tensor<4xf32>
  }
  return
}

func.func @stored(%value: f32, %slot: memref<memref<4xf32>>) {
  %filled = tensor.splat %value : tensor<4xf32>
  %buffer = bufferization.to_buffer %filled : tensor<4xf32> to memref<4xf32>
  memref.store %buffer, %slot[] : memref<memref<4xf32>>
  return
}

func.func @absent() -> tensor<4xf32> {
  %0 = arith.constant dense_resource<__elided__> : tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @short() -> tensor<4xf32> {
  %0 = arith.constant dense_resource<one> : tensor<4xf32>
  return %0 : tensor<4xf32>
}

{-# dialect_resources: { builtin: { one: "0x040000000000803F" } } #-}
