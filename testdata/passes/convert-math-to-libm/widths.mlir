// clave: build --passes convert-math-to-libm --verify-each
func.func @widths(%half: f16, %double: f64, %pair: vector<2xf32>) -> (f16, f64, vector<2xf32>) {
  %sine = math.sin %half : f16
  %floor = math.floor %double : f64
  %error = math.erf %pair : vector<2xf32>
  return %sine, %floor, %error : f16, f64, vector<2xf32>
}
