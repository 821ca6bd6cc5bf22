// clave: build -O0
#tile = affine_map<(d0)[s0] -> (d0 + 4, s0)>
func.func @loops(%m: memref<8x8xf32>, %tag: memref<1xi32>, %i: index, %j: index, %x: f32) -> f32 {
  %sum = affine.parallel (%a, %b) = (0, max(%i, 1)) to (min(symbol(%j), 4), %i + %j) step (1, 2) reduce ("addf") -> f32 {
    affine.yield %x : f32
  }
  affine.if affine_set<(d0)[s0] : (d0 >= s0, d0 <= 4, d0 mod 2 == 0)>(%i)[%j] {
    affine.prefetch %m[%i, %j + %i], read, locality<3>, data : memref<8x8xf32>
  } else {
    affine.store %x, %m[0, symbol(%i) - 1] : memref<8x8xf32>
  }
  %last = affine.for %a = %i to min #tile(%i)[%j] step 2 iter_args(%carried = %sum) -> f32 {
    %v = affine.vector_load %m[%a, 0] : memref<8x8xf32>, vector<4xf32>
    affine.vector_store %v, %m[%a, 4] : memref<8x8xf32>, vector<4xf32>
    %e = affine.load %m[%a + symbol(%i), 2 * %j - (%a + 1) floordiv 2] : memref<8x8xf32>
    affine.yield %e : f32
  } {my.note}
  affine.dma_start %m[%i, 0], %m[0, %j], %tag[0], %i : memref<8x8xf32>, memref<8x8xf32>, memref<1xi32>
  affine.dma_wait %tag[0], %i : memref<1xi32>
  return %last : f32
}

func.func @indices(%i: index, %j: index) -> (index, index, index) {
  %a = affine.apply affine_map<(i)[n] -> (-(i + 1) * 2 - n ceildiv 3 + 0)>(%i)[%j]
  %b = affine.min #tile(%a)[%j]
  %c = affine.max #tile(%a)[%j]
  %parts:3 = affine.delinearize_index %b into (4, %j) : index, index, index
  %whole = affine.linearize_index disjoint [%parts#1, %c] by (4, %j) : index
  return %a, %parts#0, %whole : index, index, index
}

// Subscripts would read back with their dimensions swapped, so this keeps the generic form.
func.func @swapped(%m: memref<8x8xf32>, %i: index, %j: index) -> f32 {
  %e = "affine.load"(%m, %i, %j) <{map = affine_map<(d0, d1) -> (d1, d0)>}> : (memref<8x8xf32>, index, index) -> f32
  return %e : f32
}

// The custom forms have no room for groups in a vector, and need a number of elements.
func.func @unusual(%tag: memref<1xi32>) {
  "affine.parallel"() <{lowerBoundsGroups = dense<1> : vector<1xi32>, lowerBoundsMap = affine_map<() -> (0)>, reductions = [], steps = [1], upperBoundsGroups = dense<1> : vector<1xi32>, upperBoundsMap = affine_map<() -> (8)>}> ({
  ^bb0(%i: index):
    affine.yield
  }) : () -> ()
  "affine.dma_wait"(%tag) {tag_map = affine_map<() -> (0)>} : (memref<1xi32>) -> ()
  return
}
