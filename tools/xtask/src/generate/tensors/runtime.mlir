func.func private @show(%matrix: tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.constant 1 : i32
  %factor = arith.constant 31 : i32
  %rows = tensor.dim %matrix, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %matrix, %c1 : tensor<?x?xi32>
  %hash = scf.for %i = %c0 to %rows step %c1 iter_args(%outer = %start) -> i32 {
    %row = scf.for %j = %c0 to %columns step %c1 iter_args(%inner = %outer) -> i32 {
      %element = tensor.extract %matrix[%i, %j] : tensor<?x?xi32>
      %scaled = arith.muli %inner, %factor : i32
      %next = arith.addi %scaled, %element : i32
      scf.yield %next : i32
    }
    scf.yield %row : i32
  }
  vector.print %hash : i32
  return
}
