// clave: build --emit llvm --target x86_64-unknown-linux-gnu

// The inner loop of a matrix product.
func.func @row(%out: memref<64xf32>, %right: memref<64xf32>, %factor: f32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %length = arith.constant 64 : index
  scf.for %j = %zero to %length step %one {
    %element = memref.load %right[%j] : memref<64xf32>
    %old = memref.load %out[%j] : memref<64xf32>
    %product = arith.mulf %factor, %element : f32
    %new = arith.addf %old, %product : f32
    memref.store %new, %out[%j] : memref<64xf32>
  }
  return
}
