// clave: opt --convert-linalg-to-affine-loops --lower-affine

func.func @product(%matrix: memref<?x8xf32>, %vector: memref<8xf32>, %result: memref<?xf32>) {
  linalg.matvec ins(%matrix, %vector : memref<?x8xf32>, memref<8xf32>) outs(%result : memref<?xf32>)
  return
}
