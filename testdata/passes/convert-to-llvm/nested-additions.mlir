// clave: opt --convert-math-to-libm --one-shot-bufferize
// Each module gets the constants and the declarations that passes add for it.
module @outer {
  func.func private @erff(f32) -> f32
  func.func @first(%i: index) -> f32 {
    %table = arith.constant dense<[1., 2.]> : tensor<2xf32>
    %x = tensor.extract %table[%i] : tensor<2xf32>
    %y = math.erf %x : f32
    return %y : f32
  }
  module @inner {
    func.func @second(%i: index) -> f32 {
      %table = arith.constant dense<[1., 2.]> : tensor<2xf32>
      %x = tensor.extract %table[%i] : tensor<2xf32>
      %y = math.erf %x : f32
      return %y : f32
    }
  }
}

func.func private @elsewhere()
