// clave: build -O0
func.func private @declared(i32 {my.note}) -> (i32 {my.result = 1}, f32)

func.func @calls(%a: i32) -> i32 attributes {no_inline} {
  %pair:2 = call @declared(%a) : (i32) -> (i32, f32)
  %self = constant @calls : (i32) -> i32
  %again = func.call_indirect %self(%pair#0) : (i32) -> i32
  return %again : i32
}

// A block may use a value that a later block defines. Braces in a comment count for nothing: {{.*}} }
func.func @branches(%c: i1, %n: i8) -> i8 {
  cf.assert %c, "a } in a string"
  cf.br ^define
^use:
  cf.switch %late : i8, [default: ^exit(%n : i8), 200: ^exit(%late : i8), 1: ^define]
^define:
  %late = arith.addi %n, %n : i8
  cf.cond_br %c weights([3, 1]), ^use, ^exit(%late : i8)
^exit(%result: i8):
  return %result : i8
}

func.func @structured(%c: i1, %n: index, %k: i32, %t: tensor<4xf32>) {
  %sum = scf.for %i = %n to %n step %n iter_args(%carried = %k) -> (i32) {
    %next = scf.if %c -> i32 { scf.yield %carried : i32 } else { scf.yield %k : i32 }
    scf.yield %next : i32
  }
  scf.for unsigned %i = %k to %k step %k : i32 { scf.if %c {} } {my.note}
  %last = scf.while (%x = %k) : (i32) -> i32 {
    scf.condition(%c) %x : i32
  } do {
  ^body(%x: i32):
    scf.yield %x : i32
  }
  %once = scf.execute_region -> i32 no_inline { cf.br ^next ^next: scf.yield %k : i32 }
  %picked = scf.index_switch %n -> i32 case -1 { scf.yield %sum : i32 } default { scf.yield %last : i32 }
  %total = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%k) -> i32 {
    scf.reduce(%k : i32) {
    ^bb0(%left: i32, %right: i32):
      scf.reduce.return %left : i32
    }
  }
  scf.forall (%i, %j) in (%n, 4) {}
  %shared = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%out = %t) -> (tensor<4xf32>) {
    scf.forall.in_parallel {}
  }
  %cast:2 = builtin.unrealized_conversion_cast %k : i32 to i16, i16
  return
}
