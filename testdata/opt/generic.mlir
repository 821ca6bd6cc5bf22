// clave: opt --cse --allow-unregistered-dialect --mlir-print-op-generic --mlir-print-debuginfo --mlir-print-ir-before-all

func.func @twice(%x: i32) {
  %a = arith.addi %x, %x : i32 loc("source":1:2)
  %b = arith.addi %x, %x : i32
  "mine.use"(%a, %b) : (i32, i32) -> ()
  return
}
