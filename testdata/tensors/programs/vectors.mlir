// Transfers past the end of a buffer, contractions and reductions.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %padding = arith.constant -1.0 : f32
  %numbers = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %buffer = memref.alloca() : memref<2x3xf32>
  vector.transfer_write %numbers, %buffer[%c0, %c0] : vector<2x3xf32>, memref<2x3xf32>
  %shifted = vector.transfer_read %buffer[%c1, %c1], %padding : memref<2x3xf32>, vector<2x3xf32>
  vector.print %shifted : vector<2x3xf32>
  %turned = vector.transpose %numbers, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  vector.print %turned : vector<3x2xf32>
  %start = vector.broadcast %padding : f32 to vector<2x2xf32>
  %product = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %numbers, %turned, %start : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32>
  vector.print %product : vector<2x2xf32>
  %flat = vector.shape_cast %product : vector<2x2xf32> to vector<4xf32>
  %sum = vector.reduction <add>, %flat : vector<4xf32> into f32
  vector.print %sum : f32
  %mask = vector.create_mask %c1 : vector<4xi1>
  %chosen = arith.select %mask, %flat, %flat : vector<4xi1>, vector<4xf32>
  vector.print %chosen : vector<4xf32>
  return
}
