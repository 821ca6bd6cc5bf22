// clave: build --passes inline
#first = loc("a.c":1:2 to 3:4)
module @named {
  func.func @callee(%x: i32 loc("x"(#first))) -> i32 {
    %0 = arith.muli %x, %x : i32 loc(fused<"note">[#first, unknown])
    return %0 : i32 loc(unknown)
  } loc(#first)
  func.func @caller(%x: i32) -> i32 {
    %0 = call @callee(%x) : (i32) -> i32 loc(#later)
    return %0 : i32
  }
} loc("module")
#later = loc(callsite("b.c":5:6 at #first))
