// clave: build --link --emit llvm --target x86_64-unknown-linux-gnu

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
