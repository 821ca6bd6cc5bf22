// Negative padding cuts elements off, whether or not the amount is known.

func.func @pad(%low: index, %high: index) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %beyond = arith.constant -1 : i32
  %source = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %padded = tensor.pad %source low[%low] high[%high] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : tensor<4xi32> to tensor<?xi32>
  %lanes = vector.transfer_read %padded[%c0], %beyond : tensor<?xi32>, vector<6xi32>
  vector.print %lanes : vector<6xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %source = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %padded = tensor.pad %source low[-1, 1] high[1, -2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<2x3xi32> to tensor<2x2xi32>
  %lanes = vector.transfer_read %padded[%c0, %c0], %nine : tensor<2x2xi32>, vector<2x2xi32>
  vector.print %lanes : vector<2x2xi32>
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  %minus_two = arith.constant -2 : index
  %minus_six = arith.constant -6 : index
  call @pad(%one, %one) : (index, index) -> ()
  call @pad(%one, %minus_two) : (index, index) -> ()
  call @pad(%minus_two, %one) : (index, index) -> ()
  call @pad(%minus_six, %five) : (index, index) -> ()
  call @pad(%five, %minus_six) : (index, index) -> ()
  return
}
