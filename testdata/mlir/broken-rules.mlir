// clave: check
func.func @outer() {
  func.func private @inner()
  return
}

func.func @named_twice() attributes {sym_name = "other"} {
  return
}

func.func @gaps(%rows: memref<4x4xf32, strided<[8, 1]>>) {
  %flat = memref.collapse_shape %rows [[0, 1]] : memref<4x4xf32, strided<[8, 1]>> into memref<16xf32>
  return
}

func.func @static_parts(%flat: memref<?xf32>) {
  %rows = memref.expand_shape %flat [[0, 1]] output_shape [2, 2] : memref<?xf32> into memref<2x2xf32>
  return
}

func.func @same_strides(%rows: memref<4x2xf32>) {
  %columns = memref.transpose %rows (i, j) -> (j, i) : memref<4x2xf32> to memref<2x4xf32>
  return
}

func.func @scalable() {
  %lanes = arith.constant dense<[1, 2]> : vector<[2]xi32>
  return
}

llvm.func @releasing_load(%pointer: !llvm.ptr) {
  %value = llvm.load %pointer atomic release {alignment = 4} : !llvm.ptr -> i32
  llvm.return
}

llvm.func @double_for_float() {
  %one = llvm.mlir.constant(1.0) : f32
  llvm.return
}

llvm.mlir.global common @not_zero(1 : i32) : i32
llvm.mlir.global appending @no_array(1 : i32) : i32

"test.outside"() {elements = sparse<[[5, 0]], [1]> : tensor<3x4xi32>} : () -> ()
"test.too_many"() {elements = sparse<[[1, 0]], [1, 2]> : tensor<3x4xi32>} : () -> ()
"test.misspelled"() {flags = #arith.fastmaths<fast>} : () -> ()
