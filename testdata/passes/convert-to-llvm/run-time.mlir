// clave: build -O1 --emit llvm --target x86_64-unknown-linux-gnu

func.func private @printI64(i64)

func.func @main() {
  %answer = arith.constant 42 : i64
  call @printI64(%answer) : (i64) -> ()
  return
}
