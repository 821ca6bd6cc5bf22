// clave: build -O0 --emit llvm
// One module declares what the other defines.
module @user {
  func.func private @answer() -> i32
  func.func @ask() -> i32 {
    %0 = call @answer() : () -> i32
    return %0 : i32
  }
}

module @library {
  func.func @answer() -> i32 {
    %0 = arith.constant 42 : i32
    return %0 : i32
  }
}
