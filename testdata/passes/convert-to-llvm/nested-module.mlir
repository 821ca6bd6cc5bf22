// clave: build -O0 --emit llvm

module @inner {
  func.func private @helper() {
    return
  }
  func.func @inside() {
    call @helper() : () -> ()
    return
  }
}

func.func private @helper() {
  return
}
