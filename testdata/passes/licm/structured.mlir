// clave: build --passes loop-invariant-code-motion
func.func @nest(%n: index, %a: index, %buffer: memref<?xindex>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    scf.for %j = %zero to %n step %one {
      %square = arith.muli %a, %a : index
      %row = arith.addi %square, %i : index
      %may_trap = arith.divui %n, %a : index
      %sum = arith.addi %row, %may_trap : index
      memref.store %sum, %buffer[%j] : memref<?xindex>
    }
  }
  return
}
