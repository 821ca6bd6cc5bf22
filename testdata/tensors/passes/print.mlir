// clave: opt --convert-vector-to-scf

// No `vector.print` is written so that it takes the next result for its operand.
func.func @print(%lanes: vector<2xf32>) -> f32 {
  vector.print %lanes : vector<2xf32>
  %sum = vector.reduction <add>, %lanes : vector<2xf32> into f32
  "vector.print"() : () -> ()
  %twice = arith.addf %sum, %sum : f32
  return %twice : f32
}
