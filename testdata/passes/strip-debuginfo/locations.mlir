// clave: build --passes strip-debuginfo
func.func @twice(%x: i32 loc("a.toy":1:10)) -> i32 {
  %sum = arith.addi %x, %x : i32 loc("a.toy":2:3)
  return %sum : i32 loc("a.toy":3:3)
} loc("a.toy":1:1)
