// clave: build --passes convert-scf-to-cf --verify-each
func.func @choose(%c: i1, %a: i32, %b: i32) -> i32 {
  %chosen = scf.if %c -> i32 {
    scf.yield %a : i32
  } else {
    scf.yield %b : i32
  }
  return %chosen : i32
}

func.func @nested(%n: index, %c: i1, %buffer: memref<?xindex>) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %total = scf.for unsigned %i = %zero to %n step %one iter_args(%sum = %zero) -> index {
    scf.if %c {
      memref.store %sum, %buffer[%i] : memref<?xindex>
    }
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  } {llvm.loop_annotation = #llvm.loop_annotation<mustProgress = true>}
  return %total : index
}

func.func @halve(%start: i32, %one: i32) -> i32 {
  %last = scf.while (%n = %start) : (i32) -> i32 {
    %more = arith.cmpi ugt, %n, %one : i32
    scf.condition(%more) %n : i32
  } do {
  ^bb0(%m: i32):
    %half = arith.shrui %m, %one : i32
    scf.yield %half : i32
  }
  return %last : i32
}

func.func @pick(%n: index, %c: i1, %a: i32, %b: i32) -> i32 {
  %picked = scf.index_switch %n -> i32
  case 3 {
    %inner = scf.execute_region -> i32 {
      cf.cond_br %c, ^first, ^second
    ^first:
      scf.yield %a : i32
    ^second:
      scf.yield %b : i32
    }
    scf.yield %inner : i32
  }
  default {
    scf.yield %b : i32
  }
  return %picked : i32
}

func.func @reduce(%zero: index, %n: index, %one: index) -> index {
  %total = scf.parallel (%i, %j) = (%zero, %zero) to (%n, %n) step (%one, %one) init (%zero) -> index {
    %product = arith.muli %i, %j : index
    scf.reduce(%product : index) {
    ^bb0(%left: index, %right: index):
      %sum = arith.addi %left, %right : index
      scf.reduce.return %sum : index
    }
  }
  return %total : index
}

func.func @stays_in_an_unknown_region(%c: i1) {
  "test.single_block"() ({
    scf.if %c {
      "test.work"() : () -> ()
    }
    "test.end"() : () -> ()
  }) : () -> ()
  return
}
