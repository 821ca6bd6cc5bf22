// clave: opt --pass-pipeline=builtin.module(llvm.func(cse),gpu.module(canonicalize))
func.func @outside_both_anchors(%x: i32) {
  %stays = arith.addi %x, %x : i32
  return
}
llvm.func @inside(%x: i32) {
  %goes = llvm.add %x, %x : i32
  llvm.return
}
