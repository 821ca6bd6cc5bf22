// clave: check

func.func private @keep(!own.ref)

func.func @on_all_paths(%number: i64) {
  %object = own.alloc(%number) : i64
  return
}

func.func @on_all_paths_repaired(%number: i64) {
  %object = own.alloc(%number) : i64
  own.destroy %object : !own.ref
  return
}

func.func @on_one_path(%object: !own.ref, %flag: i1) {
  cf.cond_br %flag, ^give, ^skip
^give:
  call @keep(%object) : (!own.ref) -> ()
  cf.br ^done
^skip:
  cf.br ^done
^done:
  return
}

func.func @on_one_path_repaired(%object: !own.ref, %flag: i1) {
  cf.cond_br %flag, ^give, ^skip
^give:
  call @keep(%object) : (!own.ref) -> ()
  cf.br ^done
^skip:
  own.destroy %object : !own.ref
  cf.br ^done
^done:
  return
}

func.func @without_else(%object: !own.ref, %flag: i1) {
  scf.if %flag {
    own.destroy %object : !own.ref
  }
  return
}

func.func @without_else_repaired(%object: !own.ref, %flag: i1) {
  scf.if %flag {
    own.destroy %object : !own.ref
  } else {
    own.destroy %object : !own.ref
  }
  return
}

func.func @on_each_turn(%number: i64, %again: i1) -> !own.ref {
  cf.br ^loop
^loop:
  %object = own.alloc(%number) : i64
  cf.cond_br %again, ^retry, ^done
^retry:
  cf.br ^loop
^done:
  return %object : !own.ref
}

func.func @on_each_turn_repaired(%number: i64, %again: i1) -> !own.ref {
  cf.br ^loop
^loop:
  %object = own.alloc(%number) : i64
  cf.cond_br %again, ^retry, ^done
^retry:
  own.destroy %object : !own.ref
  cf.br ^loop
^done:
  return %object : !own.ref
}
