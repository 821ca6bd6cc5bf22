// clave: build --link -O0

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

// With equal arguments, the two types are one, and so are the two specializations.
gen.func @both<T, U>(%a: !gen.apply<@Pair, T, U>, %b: !gen.apply<@Pair, U, T>) {
  %c = gen.call @identity<@Pair<T, U>>(%a) : (!gen.apply<@Pair, T, U>) -> !gen.apply<@Pair, T, U>
  %d = gen.call @identity<@Pair<U, T>>(%b) : (!gen.apply<@Pair, U, T>) -> !gen.apply<@Pair, U, T>
  func.return
}

func.func @main(%pair: !llvm.struct<(i32, i32)>) {
  %element, %count = gen.call @take<@Ones>() : () -> (i16, index)
  gen.call @both<i32, i32>(%pair, %pair) : (!llvm.struct<(i32, i32)>, !llvm.struct<(i32, i32)>) -> ()
  return
}
