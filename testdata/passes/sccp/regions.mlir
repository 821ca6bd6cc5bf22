// clave: build --passes sccp

func.func @carried_constant(%low: index, %high: index, %step: index, %any: i32) -> (i32, i32) {
  %one = arith.constant 1 : i32
  %result:2 = scf.for %i = %low to %high step %step iter_args(%fixed = %one, %count = %one) -> (i32, i32) {
    %same = arith.cmpi eq, %fixed, %one : i32
    %next = scf.if %same -> i32 {
      scf.yield %fixed : i32
    } else {
      scf.yield %any : i32
    }
    %more = arith.addi %count, %next : i32
    scf.yield %next, %more : i32, i32
  }
  return %result#0, %result#1 : i32, i32
}
