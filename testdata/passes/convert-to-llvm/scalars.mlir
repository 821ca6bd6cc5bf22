// clave: build -O0 --emit llvm --verify-each
func.func @divide(%a: i32, %b: i32) -> (i32, i32) {
  %up = arith.ceildivsi %a, %b : i32
  %down = arith.floordivsi %a, %b : i32
  return %up, %down : i32, i32
}

func.func @second(%n: index) -> index {
  %narrow = arith.index_cast %n : index to i32
  %both:2 = call @divide(%narrow, %narrow) : (i32, i32) -> (i32, i32)
  %low, %high = arith.mulsi_extended %both#0, %both#1 : i32
  %wide = arith.index_castui %high : i32 to index
  return %wide : index
}

func.func @curve(%x: vector<2xf32>) -> vector<2xf32> {
  %sine = math.sin %x fastmath<afn> : vector<2xf32>
  %root = math.rsqrt %sine : vector<2xf32>
  return %root : vector<2xf32>
}

func.func @edges(%c: i1, %n: i32, %a: i32, %b: i32) -> i32 {
  cf.assert %c, "it must hold"
  cf.switch %n : i32, [default: ^done(%a : i32), 1: ^done(%b : i32), 1: ^done(%n : i32)]
^done(%result: i32):
  return %result : i32
}

llvm.mlir.global internal constant @text("hi\00")
llvm.mlir.global @table() : !llvm.struct<(ptr, i32)> {
  %empty = llvm.mlir.poison : !llvm.struct<(ptr, i32)>
  %text = llvm.mlir.addressof @text : !llvm.ptr
  %second = llvm.getelementptr %text[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %table = llvm.insertvalue %second, %empty[0] : !llvm.struct<(ptr, i32)>
  llvm.return %table : !llvm.struct<(ptr, i32)>
}
