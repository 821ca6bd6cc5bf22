// clave: build --passes inline
func.func private @both(%a: i32, %b: i32) -> (i32, i32) {
  %sum = arith.addi %a, %b : i32
  %product = arith.muli %a, %b : i32
  return %sum, %product : i32, i32
}

func.func @choose(%flag: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %flag, ^first, ^second
^first:
  return %a : i32
^second:
  return %b : i32
}

func.func @a_loop_takes_only_one_block(%n: index, %flag: i1, %x: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %total = scf.for %i = %zero to %n step %one iter_args(%carried = %x) -> (i32) {
    %sum, %product = func.call @both(%carried, %x) : (i32, i32) -> (i32, i32)
    %chosen = func.call @choose(%flag, %sum, %product) : (i1, i32, i32) -> i32
    scf.yield %chosen : i32
  }
  %result = call @choose(%flag, %total, %x) : (i1, i32, i32) -> i32
  return %result : i32
}
