func.func @"sum <all>"(%n: index, %c: i1, %x: f32) -> f32 {
  %zero = arith.constant 0 : index
  %r = scf.for %i = %zero to %n step %n iter_args(%sum = %x) -> f32 {
    %s = scf.if %c -> f32 {
      %a = arith.addf %sum, %x : f32
      scf.yield %a : f32
    } else {
      scf.yield %sum : f32
    }
    scf.yield %s : f32
  }
  cf.br ^again(%r : f32)
^again(%y: f32):
  cf.cond_br %c, ^again(%x : f32), ^done
^done:
  return %y : f32
}
