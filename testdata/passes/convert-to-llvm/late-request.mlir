// clave: build --passes convert-arith-to-llvm,llvm-request-c-wrappers,convert-func-to-llvm
func.func @answer() -> i32 {
  %answer = arith.constant 42 : i32
  return %answer : i32
}
