// clave: check
func.func @missing_brace() {
  return

func.func @unknown_syntax(%t: tensor<4xf32>) {
  %0 = shape.rank %t : tensor<4xf32>
  return
}

func.func @misspelled(%a: i32) {
  %0 = arith.adi %a, %a : i32
  return
}

func.func @missing_type(%a: i32) {
  %0 = arith.addi %a, %a
  return
}

func.func @float_without_point() {
  %0 = arith.constant 1 : f32
  return
}

func.func @out_of_range() {
  %0 = arith.constant 256 : i8
  return
}

func.func @wrong_shape() {
  %0 = arith.constant dense<[1, 2, 3]> : tensor<2xi8>
  return
}
