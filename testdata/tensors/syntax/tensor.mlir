// clave: build -O0
func.func @making(%x: f32, %n: index) -> tensor<?x4xf32> {
  %empty = tensor.empty(%n) : tensor<?x4xf32>
  %splat = tensor.splat %x[%n] : tensor<?x4xf32>
  %listed = tensor.from_elements %x, %x : tensor<2x1xf32>
  %made = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x4xf32>
  %padded = tensor.pad %listed nofold low[%n, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<2x1xf32> to tensor<?x4xf32>
  %all = tensor.concat dim(0) %empty, %splat, %made, %padded
      : (tensor<?x4xf32>, tensor<?x4xf32>, tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  return %all : tensor<?x4xf32>
}

func.func @parts(%t: tensor<4x6xf32>, %i: index, %at: tensor<3x2xindex>) -> tensor<4x6xf32> {
  %rank = tensor.rank %t : tensor<4x6xf32>
  %size = tensor.dim %t, %i : tensor<4x6xf32>
  %x = tensor.extract %t[%i, %size] : tensor<4x6xf32>
  %u = tensor.insert %x into %t[%rank, %i] : tensor<4x6xf32>
  %row = tensor.extract_slice %u[%i, 0] [1, 3] [1, 2] : tensor<4x6xf32> to tensor<3xf32>
  %v = tensor.insert_slice %row into %u[0, %i] [3, 1] [1, 1] : tensor<3xf32> into tensor<4x6xf32>
  %picked = tensor.gather %v[%at] gather_dims([0, 1]) : (tensor<4x6xf32>, tensor<3x2xindex>) -> tensor<3xf32>
  %w = tensor.scatter %picked into %v[%at] scatter_dims([0, 1]) unique
      : (tensor<3xf32>, tensor<4x6xf32>, tensor<3x2xindex>) -> tensor<4x6xf32>
  %result = scf.forall (%k) in (4) shared_outs(%shared = %w) -> tensor<4x6xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %shared[%k, 0] [1, 3] [1, 1] : tensor<3xf32> into tensor<4x6xf32>
    }
  }
  return %result : tensor<4x6xf32>
}

func.func @shapes(%t: tensor<?x6xf32>, %n: index, %shape: tensor<1xi32>) -> tensor<*xi32> {
  %split = tensor.expand_shape %t [[0], [1, 2]] output_shape [%n, 2, 3] : tensor<?x6xf32> into tensor<?x2x3xf32>
  %joined = tensor.collapse_shape %split [[0, 1], [2]] : tensor<?x2x3xf32> into tensor<?x3xf32>
  %flat = tensor.reshape %joined(%shape) : (tensor<?x3xf32>, tensor<1xi32>) -> tensor<?xf32>
  %bits = tensor.bitcast %flat : tensor<?xf32> to tensor<?xi32>
  %any = tensor.cast %bits : tensor<?xi32> to tensor<*xi32>
  return %any : tensor<*xi32>
}

func.func @buffers(%m: memref<?xf32>, %n: index, %free: i1) -> (tensor<?xf32>, i1) {
  %t = bufferization.to_tensor %m restrict writable : memref<?xf32> to tensor<?xf32>
  %fresh = bufferization.alloc_tensor(%n) size_hint=%n : tensor<?xf32>
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<?xf32>
  %put = bufferization.materialize_in_destination %copy in %fresh : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  bufferization.materialize_in_destination %put in restrict writable %m : (tensor<?xf32>, memref<?xf32>) -> ()
  %view = bufferization.to_buffer %put read_only : tensor<?xf32> to memref<?xf32>
  %clone = bufferization.clone %view : memref<?xf32> to memref<?xf32>
  %kept = bufferization.dealloc (%clone : memref<?xf32>) if (%free) retain (%m : memref<?xf32>)
  bufferization.dealloc_tensor %copy : tensor<?xf32>
  return %put, %kept : tensor<?xf32>, i1
}
