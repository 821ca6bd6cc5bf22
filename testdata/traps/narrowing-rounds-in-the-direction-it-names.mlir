// arith.truncf rounds in the direction that it names, also next to zero and to infinity.
func.func @round(%x: f64, %down: i32, %up: i32, %inward: i32) attributes {no_inline} {
  %0 = arith.truncf %x downward : f64 to f32
  %1 = arith.truncf %x upward : f64 to f32
  %2 = arith.truncf %x toward_zero : f64 to f32
  call @expect(%0, %down) : (f32, i32) -> ()
  call @expect(%1, %up) : (f32, i32) -> ()
  call @expect(%2, %inward) : (f32, i32) -> ()
  return
}

func.func @expect(%found: f32, %expected: i32) {
  %bits = arith.bitcast %found : f32 to i32
  %same = arith.cmpi eq, %bits, %expected : i32
  cf.assert %same, "rounded wrongly"
  return
}

func.func @main() {
  %tenth = arith.constant 0.1 : f64
  %below = arith.constant 0x3DCCCCCC : i32
  %above = arith.constant 0x3DCCCCCD : i32
  call @round(%tenth, %below, %above, %below) : (f64, i32, i32, i32) -> ()
  %tiny = arith.constant -1.0e-300 : f64
  %minus_least = arith.constant 0x80000001 : i32
  %minus_zero = arith.constant 0x80000000 : i32
  call @round(%tiny, %minus_least, %minus_zero, %minus_zero) : (f64, i32, i32, i32) -> ()
  %huge = arith.constant 1.0e300 : f64
  %largest = arith.constant 0x7F7FFFFF : i32
  %infinity = arith.constant 0x7F800000 : i32
  call @round(%huge, %largest, %infinity, %largest) : (f64, i32, i32, i32) -> ()
  return
}
