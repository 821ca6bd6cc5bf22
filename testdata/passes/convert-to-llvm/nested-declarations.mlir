// clave: opt --convert-to-llvm
module {
  module @inner {
    func.func @show(%x: f32) {
      vector.print %x : f32
      return
    }
  }
}
