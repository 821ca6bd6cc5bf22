// clave: check
#identity = affine_map<(i) -> (i)>

func.func @undefined_value(%count: i32) -> i32 {
  return %cuont : i32
}

func.func @defined_twice(%a: i32) {
  %a = arith.constant 1 : i32
  return
}

func.func @out_of_its_region(%c: i1) -> i32 {
  scf.if %c {
    %inner = arith.constant 1 : i32
  }
  return %inner : i32
}

func.func @undefined_block() {
  cf.br ^exti
^exit:
  return
}

func.func private @undefined_alias(memref<4xf32, #identiy>)

func.func private @undefined_alias()

func.func @undefined_location() {
  return loc(#nowhere)
}
