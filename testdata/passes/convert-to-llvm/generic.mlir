// clave: build --passes convert-to-llvm
// A generic stays as it is until it is specialized.
gen.func @twice<T>(%value: !gen.parameter<T>, %count: index) -> (!gen.parameter<T>, index) {
  %double = arith.addi %count, %count : index
  func.return %value, %double : !gen.parameter<T>, index
}
