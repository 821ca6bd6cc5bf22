// clave: build --passes memref-expand,expand-strided-metadata --verify-each
func.func @window(%m: memref<?x8xf32>, %row: index) -> memref<4xf32, strided<[2], offset: ?>> {
  %view = memref.subview %m[%row, 1] [1, 4] [1, 2] : memref<?x8xf32> to memref<4xf32, strided<[2], offset: ?>>
  return %view : memref<4xf32, strided<[2], offset: ?>>
}

func.func @flat(%m: memref<?x8xf32>) -> memref<?xf32> {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x8xf32> into memref<?xf32>
  return %flat : memref<?xf32>
}

func.func @reshaped(%m: memref<?xf32>, %shape: memref<2xi32>) -> memref<4x?xf32> {
  %grid = memref.reshape %m(%shape) : (memref<?xf32>, memref<2xi32>) -> memref<4x?xf32>
  return %grid : memref<4x?xf32>
}
