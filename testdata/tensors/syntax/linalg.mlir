// clave: build -O0
#row = affine_map<(i, j) -> (i)>
#both = affine_map<(i, j) -> (i, j)>
#traits = {indexing_maps = [#both, #row], iterator_types = ["parallel", "reduction"], doc = "sums"}
#transposed = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]

func.func @regions(%a: tensor<4x4xf32>, %v: tensor<4xf32>) -> tensor<4x4xf32> {
  %sums = linalg.generic #traits ins(%a : tensor<4x4xf32>) outs(%v : tensor<4xf32>) attrs = {my.note} {
  ^bb0(%x: f32, %sum: f32):
    %j = linalg.index 1 : index
    %next = arith.addf %x, %sum : f32
    linalg.yield %next : f32
  } -> tensor<4xf32>
  %mapped = linalg.map { arith.mulf {fastmath = #arith.fastmath<fast>} } ins(%sums, %v : tensor<4xf32>, tensor<4xf32>) outs(%v : tensor<4xf32>)
  %reduced = linalg.reduce { arith.subf } ins(%a : tensor<4x4xf32>) outs(%mapped : tensor<4xf32>) dimensions = [1]
  %spread = linalg.broadcast ins(%reduced : tensor<4xf32>) outs(%a : tensor<4x4xf32>) dimensions = [0]
  %turned = linalg.transpose ins(%spread : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) permutation = [1, 0]
  %soft = linalg.softmax dimension(1) ins(%turned : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %soft : tensor<4x4xf32>
}

func.func @named(%a: memref<4x4xi8>, %c: memref<4x4xi32>, %f: memref<4x4xf32>, %zero: i32, %bound: f64,
                 %image: memref<1x9x2xf16>, %filter: memref<3x2x5xf16>, %out: memref<1x3x5xf32>) {
  linalg.fill ins(%zero : i32) outs(%c : memref<4x4xi32>)
  linalg.fill_rng_2d ins(%bound, %bound, %zero : f64, f64, i32) outs(%f : memref<4x4xf32>)
  linalg.matmul indexing_maps = #transposed {cast = #linalg.type_fn<cast_unsigned>}
      ins(%a, %a : memref<4x4xi8>, memref<4x4xi8>) outs(%c : memref<4x4xi32>)
  linalg.contract indexing_maps = #transposed ins(%a, %a : memref<4x4xi8>, memref<4x4xi8>) outs(%c : memref<4x4xi32>)
  linalg.quantized_matmul ins(%a, %a, %zero, %zero : memref<4x4xi8>, memref<4x4xi8>, i32, i32) outs(%c : memref<4x4xi32>)
  linalg.reciprocal ins(%f : memref<4x4xf32>) outs(%f : memref<4x4xf32>)
  linalg.elementwise kind=#linalg.elementwise_kind<max_unsigned> ins(%c, %c : memref<4x4xi32>, memref<4x4xi32>) outs(%c : memref<4x4xi32>)
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
      ins(%image, %filter : memref<1x9x2xf16>, memref<3x2x5xf16>) outs(%out : memref<1x3x5xf32>)
  return
}

func.func @tiles(%t: tensor<7x8xf32>, %tiles: tensor<2x4x2x4xf32>, %x: f32) -> tensor<7x8xf32> {
  %packed = linalg.pack %t padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 4]
      into %tiles : tensor<7x8xf32> -> tensor<2x4x2x4xf32>
  %plain = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 4]
      into %t : tensor<2x4x2x4xf32> -> tensor<7x8xf32>
  return %plain : tensor<7x8xf32>
}

// The custom form would give this another body.
func.func @unusual(%v: memref<4xf32>) {
  "linalg.add"(%v, %v, %v) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: f32, %y: f32, %out: f32):
    %product = arith.mulf %x, %y : f32
    linalg.yield %product : f32
  }) : (memref<4xf32>, memref<4xf32>, memref<4xf32>) -> ()
  return
}
