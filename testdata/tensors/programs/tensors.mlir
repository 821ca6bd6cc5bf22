// A tensor keeps its value when another is made of it, also across calls and loops.

func.func private @printMemrefF32(tensor<*xf32>)

func.func @show(%tensor: tensor<?x?xf32>) {
  %unranked = tensor.cast %tensor : tensor<?x?xf32> to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}

func.func @changed(%tensor: tensor<?x?xf32>, %value: f32) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %changed = tensor.insert %value into %tensor[%c0, %c0] : tensor<?x?xf32>
  return %changed : tensor<?x?xf32>
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %nine = arith.constant 9.0 : f32
  %constant = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %first = tensor.cast %constant : tensor<2x2xf32> to tensor<?x?xf32>
  %second = call @changed(%first, %nine) : (tensor<?x?xf32>, f32) -> tensor<?x?xf32>
  %powers = scf.for %step = %c0 to %c3 step %c1 iter_args(%power = %second) -> tensor<?x?xf32> {
    %next = linalg.matmul ins(%power, %first : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%power : tensor<?x?xf32>) -> tensor<?x?xf32>
    scf.yield %next : tensor<?x?xf32>
  }
  %padded = tensor.pad %second low[1, 0] high[0, 2] {
  ^bb0(%row: index, %column: index):
    tensor.yield %nine : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  %joined = tensor.concat dim(0) %first, %powers : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  call @show(%second) : (tensor<?x?xf32>) -> ()
  call @show(%padded) : (tensor<?x?xf32>) -> ()
  call @show(%joined) : (tensor<?x?xf32>) -> ()
  %status = arith.constant 0 : i32
  return %status : i32
}
