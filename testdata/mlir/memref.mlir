// clave: build -O0
memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]> {alignment = 64}
memref.global @scratch : memref<f32> = uninitialized
memref.global "private" @elsewhere : memref<4xi8>

func.func @buffers(%n: index, %x: f32, %bytes: memref<64xi8>, %shape: memref<2xindex>) {
  %heap = memref.alloc(%n) {alignment = 16} : memref<?x4xf32>
  %offset = memref.alloca()[%n] : memref<4xf32, strided<[1], offset: ?>>
  %identity = memref.alloca() : memref<4xf32, affine_map<(i) -> (i)>, 0>
  %grown = memref.realloc %identity(%n) : memref<4xf32> to memref<?xf32>
  memref.store %x, %heap[%n, %n] {nontemporal = true} : memref<?x4xf32>
  %loaded = memref.load %offset[%n] : memref<4xf32, strided<[1], offset: ?>>
  %table = memref.get_global @table : memref<2x2xi32>
  %any = memref.cast %heap : memref<?x4xf32> to memref<*xf32>
  %far = memref.memory_space_cast %any : memref<*xf32> to memref<*xf32, 1>
  %rank = memref.rank %any : memref<*xf32>
  %dim = memref.dim %heap, %n : memref<?x4xf32>
  memref.copy %identity, %grown : memref<4xf32> to memref<?xf32>
  %row = memref.subview %heap[%n, 1] [1, 2] [1, 2] : memref<?x4xf32> to memref<2xf32, strided<[2], offset: ?>>
  %flat = memref.reinterpret_cast %any to offset: [0], sizes: [%n], strides: [1] : memref<*xf32> to memref<?xf32>
  %view = memref.view %bytes[%n][%n] : memref<64xi8> to memref<?xf32>
  %reshaped = memref.reshape %flat(%shape) : (memref<?xf32>, memref<2xindex>) -> memref<?x?xf32>
  %expanded = memref.expand_shape %flat [[0, 1]] output_shape [%n, 2] : memref<?xf32> into memref<?x2xf32>
  %collapsed = memref.collapse_shape %heap [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  %turned = memref.transpose %heap (i, j) -> (j, i) : memref<?x4xf32> to memref<4x?xf32, strided<[1, 4]>>
  %parts:4 = memref.extract_strided_metadata %flat : memref<?xf32> -> memref<f32>, index, index, index
  %address = memref.extract_aligned_pointer_as_index %flat : memref<?xf32> -> index
  %aligned = memref.assume_alignment %flat, 32 : memref<?xf32>
  %apart:2 = memref.distinct_objects %flat, %heap : memref<?xf32>, memref<?x4xf32>
  %old = memref.atomic_rmw maximumf %x, %flat[%n] : (f32, memref<?xf32>) -> f32
  %new = memref.generic_atomic_rmw %flat[%n] : memref<?xf32> {
  ^bb0(%current: f32):
    memref.atomic_yield %current : f32
  }
  memref.prefetch %flat[%n], write, locality<2>, data : memref<?xf32>
  memref.dma_start %flat[%n], %heap[%n, %n], %n, %bytes[%n], %n, %n : memref<?xf32>, memref<?x4xf32>, memref<64xi8>
  memref.dma_wait %bytes[%n], %n : memref<64xi8>
  %scoped = memref.alloca_scope -> f32 { memref.alloca_scope.return %x : f32 }
  memref.dealloc %any : memref<*xf32>
  return
}
