// clave: build --passes canonicalize --verify-each
func.func @extents(%rows: index, %columns: index) -> (index, index, memref<?x4x?xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %buffer = memref.alloc(%rows, %columns) : memref<?x4x?xf32>
  %fixed = memref.dim %buffer, %c1 : memref<?x4x?xf32>
  %allocated = memref.dim %buffer, %c2 : memref<?x4x?xf32>
  return %fixed, %allocated, %buffer : index, index, memref<?x4x?xf32>
}

func.func @through_a_cast(%buffer: memref<8xi32>, %at: index) -> (index, memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %cast = memref.cast %buffer : memref<8xi32> to memref<?xi32>
  %value = memref.load %cast[%at] : memref<?xi32>
  memref.store %value, %cast[%c0] : memref<?xi32>
  %size = memref.dim %cast, %c0 : memref<?xi32>
  %back = memref.cast %cast : memref<?xi32> to memref<8xi32>
  return %size, %back : index, memref<8xi32>
}

func.func @unranked_source_stays(%buffer: memref<*xi32>, %at: index) -> (i32, index) {
  %cast = memref.cast %buffer : memref<*xi32> to memref<?xi32>
  %value = memref.load %cast[%at] : memref<?xi32>
  %size = memref.dim %cast, %at : memref<?xi32>
  return %value, %size : i32, index
}
