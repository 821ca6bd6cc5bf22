// clave: build -O2
// Until a target is picked, every definition stays, and no caller assumes one of them.

func.func private @width() -> i32 {
  %bytes = arith.constant 4 : i32
  return %bytes : i32
} decorated [deco.target("wasm32")]

func.func private @width() -> i32 {
  %bytes = arith.constant 2 : i32
  return %bytes : i32
} decorated [deco.target("avr"), deco.target("msp430")]

func.func private @width() -> i32 {
  %bytes = arith.constant 8 : i32
  return %bytes : i32
}

func.func @pair() -> i32 {
  %one = call @width() : () -> i32
  %two = arith.addi %one, %one : i32
  return %two : i32
}

func.func private @clock() -> i32 {
  %never = arith.constant 0 : i32
  return %never : i32
} decorated [deco.target_intrinsic("wasm32", "host_clock")]

func.func @now() -> i32 {
  %time = call @clock() : () -> i32
  return %time : i32
}
