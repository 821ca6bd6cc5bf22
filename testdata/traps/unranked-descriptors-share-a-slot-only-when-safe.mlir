// A call that returns an unranked memref takes no stack per round of a loop, and a descriptor that
// is carried to the next round is not overwritten by that round's.
func.func @erase(%m: memref<?xi32>) -> memref<*xi32> attributes {no_inline} {
  %u = memref.cast %m : memref<?xi32> to memref<*xi32>
  return %u : memref<*xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %many = arith.constant 1000000 : index
  %m = memref.alloc(%c5) : memref<?xi32>
  scf.for %i = %c0 to %many step %c1 {
    %u = func.call @erase(%m) : (memref<?xi32>) -> memref<*xi32>
    %size = memref.dim %u, %c0 : memref<*xi32>
    %is_five = arith.cmpi eq, %size, %c5 : index
    cf.assert %is_five, "wrong size"
  }
  %empty = memref.subview %m[0] [%c0] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
  %first = memref.cast %empty : memref<?xi32, strided<[1]>> to memref<*xi32>
  scf.for %i = %c0 to %c5 step %c1 iter_args(%previous = %first) -> memref<*xi32> {
    %length = arith.addi %i, %c1 : index
    %view = memref.subview %m[0] [%length] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
    %next = memref.cast %view : memref<?xi32, strided<[1]>> to memref<*xi32>
    %size = memref.dim %previous, %c0 : memref<*xi32>
    %is_kept = arith.cmpi eq, %size, %i : index
    cf.assert %is_kept, "overwritten"
    scf.yield %next : memref<*xi32>
  }
  memref.dealloc %m : memref<?xi32>
  return
}
