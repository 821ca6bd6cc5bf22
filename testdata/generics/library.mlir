// clave: build -O1

!T = !gen.parameter<T>
!U = !gen.parameter<U>
!element = !gen.lookup<W, element>

gen.type @Pair<T, U> = !llvm.struct<(!T, !U)>
gen.interface @Source {element, count, make}
gen.witness @Ones : @Source {element = i16, count = 3 : index, make = @one}

func.func private @one() -> i16 {
  %one = arith.constant 1 : i16
  return %one : i16
}

gen.func @take<W: @Source>() -> (!element, index) {
  %make = gen.value W[make] : () -> !element
  %element = func.call_indirect %make() : () -> !element
  %count = gen.value W[count] : index
  func.return %element, %count : !element, index
}

gen.func @identity<T>(%x: !T) -> !T {
  func.return %x : !T
}

