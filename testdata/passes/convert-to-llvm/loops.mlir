// clave: opt --convert-to-llvm --verify-each
func.func @power(%base: i32, %exponent: i32) -> i32 {
  %power = math.ipowi %base, %exponent : i32
  return %power : i32
}

func.func @atomic_product(%cell: memref<i32>, %factor: i32) -> i32 {
  %old = memref.atomic_rmw muli %factor, %cell[] : (i32, memref<i32>) -> i32
  return %old : i32
}

func.func @atomic_negation(%cell: memref<f32>) -> f32 {
  %old = memref.generic_atomic_rmw %cell[] : memref<f32> {
  ^round(%value: f32):
    %negated = arith.negf %value : f32
    memref.atomic_yield %negated : f32
  }
  return %old : f32
}

func.func @any_rank(%source: memref<6xf32>, %shape: memref<?xindex>, %target: memref<2x3xf32>) {
  %reshaped = memref.reshape %source(%shape) : (memref<6xf32>, memref<?xindex>) -> memref<*xf32>
  memref.copy %reshaped, %target : memref<*xf32> to memref<2x3xf32>
  return
}
