// Output for WebAssembly, where the host supplies it.

func.func @put(%character: i32) {
  call @host_put(%character) : (i32) -> ()
  return
} decorated [deco.target("wasm32")]

func.func private @host_put(i32)
