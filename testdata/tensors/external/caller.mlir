// Calls functions that return what MLIR lets them, and that `callee.mlir` defines.

func.func private @same(tensor<2xi32>) -> tensor<2xi32>
func.func private @odd(tensor<4xi32> {bufferization.access = "read"}) -> tensor<2xi32>
func.func private @global() -> tensor<2xi32>
func.func private @twice() -> (tensor<2xi32>, tensor<2xi32>)

func.func @show(%tensor: tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %none = arith.constant 0 : i32
  %lanes = vector.transfer_read %tensor[%c0], %none : tensor<2xi32>, vector<2xi32>
  vector.print %lanes : vector<2xi32>
  return
}

func.func @main() -> i32 {
  %pair = arith.constant dense<[1, 2]> : tensor<2xi32>
  %changed = call @same(%pair) : (tensor<2xi32>) -> tensor<2xi32>
  call @show(%pair) : (tensor<2xi32>) -> ()
  call @show(%changed) : (tensor<2xi32>) -> ()
  %four = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %doubled = arith.addi %four, %four : tensor<4xi32>
  %part = call @odd(%doubled) : (tensor<4xi32>) -> tensor<2xi32>
  call @show(%part) : (tensor<2xi32>) -> ()
  %global = call @global() : () -> tensor<2xi32>
  call @show(%global) : (tensor<2xi32>) -> ()
  %first, %second = call @twice() : () -> (tensor<2xi32>, tensor<2xi32>)
  %sum = arith.addi %first, %first : tensor<2xi32>
  call @show(%sum) : (tensor<2xi32>) -> ()
  call @show(%second) : (tensor<2xi32>) -> ()
  %status = arith.constant 0 : i32
  return %status : i32
}
