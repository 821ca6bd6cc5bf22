// The source of the version 1 sample beside it.

func.func private @observe(i32)
func.func private @pure(i32) -> i32 decorated [deco.no_side_effects]

func.func private @root(%x: f64) -> f64 {
  return %x : f64
} decorated [deco.target_intrinsic("x86_64", "llvm.sqrt.f64"), deco.target_intrinsic("wasm32", "host_root")]

func.func private @inlined(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32 decorated [deco.name_hint("square")]
  return %0 : i32
} decorated [deco.inline]

func.func private @called(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32 decorated [deco.name_hint("twice x")]
  return %0 : i32
} decorated [deco.no_inline, deco.keep(@kept)]

func.func private @kept() {
  return
}

func.func private @dropped() {
  return
}

func.func private @exported() {
  return
} decorated [deco.export]

func.func @only_for_wasm() {
  return
} decorated [deco.target("wasm32")]

func.func @main(%x: i32, %y: f64) -> f64 {
  %unused = call @pure(%x) : (i32) -> i32
  %square = call @inlined(%x) : (i32) -> i32
  %end = call @called(%square) : (i32) -> i32
  scf.for %i = %x to %end step %x : i32 {
    func.call @observe(%i) : (i32) -> ()
  } decorated [deco.loop("unroll", 4), deco.loop("vectorize", 1)]
  %root = call @root(%y) : (f64) -> f64
  return %root : f64
}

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

