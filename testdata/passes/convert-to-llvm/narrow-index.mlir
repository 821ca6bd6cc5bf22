// clave: build --target wasm32-unknown-unknown --emit llvm --verify-each
func.func @folds_at_32_bits() -> (index, i64, index) {
  %all = arith.constant -1 : index
  %one = arith.constant 1 : index
  %half = arith.shrui %all, %one : index
  %wide = arith.index_castui %all : index to i64
  %width = index.sizeof
  return %half, %wide, %width : index, i64, index
}

func.func @last_size(%buffer: memref<*xf64>, %dimension: index) -> index {
  %size = memref.dim %buffer, %dimension : memref<*xf64>
  return %size : index
}

func.func @allocate(%n: index) -> memref<?xi16> {
  %buffer = memref.alloc(%n) : memref<?xi16>
  return %buffer : memref<?xi16>
}
