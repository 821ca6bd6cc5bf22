// clave: build -O0
func.func @lanes(%x: f32, %i: index, %v: vector<4xf32>, %long: vector<[4]xf32>) -> vector<2x4xi16> {
  %square = vector.broadcast %v : vector<4xf32> to vector<4x4xf32>
  %pair = vector.from_elements %x, %x : vector<2xf32>
  %lanes:2 = vector.to_elements %pair : vector<2xf32>
  %step = vector.step : vector<4xindex>
  %scale = vector.vscale
  %lane = vector.extract %square[1, %i] : f32 from vector<4x4xf32>
  %put = vector.insert %v, %square[%i] : vector<4xf32> into vector<4x4xf32>
  %part = vector.extract_strided_slice %put {offsets = [1], sizes = [2], strides = [1]} : vector<4x4xf32> to vector<2x4xf32>
  %back = vector.insert_strided_slice %pair, %part {offsets = [1, 2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
  %first = vector.scalable.extract %long[0] : vector<4xf32> from vector<[4]xf32>
  %again = vector.scalable.insert %first, %long[0] : vector<4xf32> into vector<[4]xf32>
  %mixed = vector.shuffle %v, %pair [5, 0, -1] : vector<4xf32>, vector<2xf32>
  %zipped = vector.interleave %pair, %pair : vector<2xf32> -> vector<4xf32>
  %even, %odd = vector.deinterleave %zipped : vector<4xf32> -> vector<2xf32>
  %turned = vector.transpose %back, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %small = vector.shape_cast %zipped : vector<4xf32> to vector<2x2xf32>
  %bits = vector.bitcast %small : vector<2x2xf32> to vector<2x4xi16>
  return %bits : vector<2x4xi16>
}

func.func @arithmetic(%x: f32, %v: vector<4xf32>, %m: vector<4x4xf32>, %mask: vector<4xi1>) {
  %fused = vector.fma %v, %v, %v : vector<4xf32>
  %sum = vector.reduction <add>, %fused, %x fastmath<reassoc> : vector<4xf32> into f32
  %least = vector.mask %mask { vector.reduction <minnumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %rows = vector.multi_reduction <mul>, %m, %v [1] : vector<4x4xf32> to vector<4xf32>
  %running:2 = vector.scan <add>, %m, %rows {inclusive = true, reduction_dim = 0} : vector<4x4xf32>, vector<4xf32>
  %outer = vector.outerproduct %v, %running#1, %m {kind = #vector.kind<maxnumf>} : vector<4xf32>, vector<4xf32>
  %applied = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
                              iterator_types = ["parallel", "reduction"]} %outer, %v, %v : vector<4x4xf32>, vector<4xf32> into vector<4xf32>
  vector.print %applied : vector<4xf32>
  vector.print %sum : f32 punctuation <comma>
  vector.print str "done\n"
  return
}

func.func @memory(%m: memref<4x8xf32>, %t: tensor<4x8xf32>, %i: index, %x: f32, %at: vector<4xi32>) -> tensor<4x8xf32> {
  %some = vector.create_mask %i : vector<4xi1>
  %corner = vector.constant_mask [1, 2] : vector<2x4xi1>
  %v = vector.load %m[%i, %i] {alignment = 16} : memref<4x8xf32>, vector<4xf32>
  vector.store %v, %m[%i, %i] {nontemporal = true} : memref<4x8xf32>, vector<4xf32>
  %a = vector.maskedload %m[%i, %i], %some, %v : memref<4x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i, %i], %some, %a : memref<4x8xf32>, vector<4xi1>, vector<4xf32>
  %b = vector.expandload %m[%i, %i], %some, %v : memref<4x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i, %i], %some, %b : memref<4x8xf32>, vector<4xi1>, vector<4xf32>
  %c = vector.gather %m[%i, %i][%at], %some, %v : memref<4x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%i, %i][%at], %some, %c : memref<4x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %whole = vector.type_cast %m : memref<4x8xf32> to memref<vector<4x8xf32>>
  %turned = vector.transfer_read %m[%i, %i], %x, %corner {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<4x8xf32>, vector<4x2xf32>
  %u = vector.transfer_write %turned, %t[%i, %i] : vector<4x2xf32>, tensor<4x8xf32>
  return %u : tensor<4x8xf32>
}
