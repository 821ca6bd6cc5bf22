// A lane that is masked off does not change a reduction.

func.func @main() {
  %mask = vector.constant_mask [1] : vector<2xi1>
  %zeros = arith.constant dense<[-0.0, 1.0]> : vector<2xf32>
  %zero = arith.constant -0.0 : f32
  %sum = vector.mask %mask { vector.reduction <add>, %zeros, %zero : vector<2xf32> into f32 } : vector<2xi1> -> f32
  vector.print %sum : f32
  %rising = arith.constant dense<[-3.0, 5.0]> : vector<2xf32>
  %most = vector.mask %mask { vector.reduction <maxnumf>, %rising : vector<2xf32> into f32 } : vector<2xi1> -> f32
  vector.print %most : f32
  %falling = arith.constant dense<[7.0, 2.0]> : vector<2xf64>
  %least = vector.mask %mask { vector.reduction <minnumf>, %falling : vector<2xf64> into f64 } : vector<2xi1> -> f64
  vector.print %least : f64
  return
}
