// clave: build --passes adce

func.func @dead_lane_goes(%low: index, %high: index, %step: index, %x: i32) -> i32 {
  %result:2 = scf.for %i = %low to %high step %step iter_args(%dead = %x, %live = %x) -> (i32, i32) {
    %product = arith.muli %dead, %live : i32
    %sum = arith.addi %live, %x : i32
    scf.yield %product, %sum : i32, i32
  }
  return %result#1 : i32
}

func.func @for_goes_and_while_stays(%low: index, %high: index, %step: index, %again: i1, %x: i32) {
  scf.for %i = %low to %high step %step {
    %unused = arith.addi %i, %i : index
  }
  %result = scf.while (%before = %x) : (i32) -> i32 {
    scf.condition(%again) %before : i32
  } do {
  ^body(%after: i32):
    scf.yield %after : i32
  }
  return
}
