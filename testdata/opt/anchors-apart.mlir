// clave: opt --pass-pipeline=builtin.module(func.func(cse),inline,llvm.func(cse))
// Inlining makes the second product, which is too late for the one `cse` that is for `func.func`.
func.func private @square(%x: i32) -> i32 {
  %square = arith.muli %x, %x : i32
  return %square : i32
}

func.func @both(%x: i32) -> (i32, i32) {
  %first = arith.muli %x, %x : i32
  %second = func.call @square(%x) : (i32) -> i32
  return %first, %second : i32, i32
}
