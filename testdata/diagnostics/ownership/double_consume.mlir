// clave: check

func.func private @keep(!own.ref)

func.func @straight(%object: !own.ref) {
  call @keep(%object) : (!own.ref) -> ()
  own.destroy %object : !own.ref
  return
}

func.func @straight_repaired(%object: !own.ref) {
  %copy = own.copy %object : !own.ref
  call @keep(%copy) : (!own.ref) -> ()
  own.destroy %object : !own.ref
  return
}

func.func @around_loop(%object: !own.ref, %again: i1) {
  cf.br ^loop
^loop:
  own.destroy %object : !own.ref
  cf.cond_br %again, ^loop, ^done
^done:
  return
}

func.func @around_loop_repaired(%object: !own.ref, %again: i1) {
  cf.br ^loop
^loop:
  cf.cond_br %again, ^loop, ^done
^done:
  own.destroy %object : !own.ref
  return
}

func.func @before_unreachable(%object: !own.ref) {
  own.destroy %object : !own.ref
  own.destroy %object : !own.ref
  ub.unreachable
}

func.func @before_unreachable_repaired(%object: !own.ref) {
  ub.unreachable
}
