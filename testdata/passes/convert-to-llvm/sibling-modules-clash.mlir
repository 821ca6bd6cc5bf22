// clave: build -O0 --emit llvm
module @first {
  func.func @answer() -> i32 {
    %0 = arith.constant 1 : i32
    return %0 : i32
  }
}

module @second {
  func.func @answer() -> i32 {
    %0 = arith.constant 2 : i32
    return %0 : i32
  }
}
