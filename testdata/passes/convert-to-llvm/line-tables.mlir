// clave: build -O2 -g --emit llvm

func.func private @twice(%x: i32) -> i32 {
  %sum = arith.muli %x, %x : i32 loc("program.toy":2:9)
  return %sum : i32
} loc("program.toy":1:1)

func.func @caller(%x: i32) -> i32 {
  %result = call @twice(%x) : (i32) -> i32
  return %result : i32
}
