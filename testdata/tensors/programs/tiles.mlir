// A product that is large enough for tiles, with rows and columns left over.

func.func @numbers(%rows: index, %columns: index) -> tensor<?x?xf32> {
  %numbers = tensor.generate %rows, %columns {
  ^bb0(%row: index, %column: index):
    %mixed = affine.apply affine_map<(i, j) -> ((i * 7 + j * 3) mod 11)>(%row, %column)
    %integer = arith.index_cast %mixed : index to i32
    %number = arith.sitofp %integer : i32 to f32
    tensor.yield %number : f32
  } : tensor<?x?xf32>
  return %numbers : tensor<?x?xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %m = arith.constant 7 : index
  %n = arith.constant 19 : index
  %k = arith.constant 130 : index
  %zero = arith.constant 0.0 : f32
  %left = call @numbers(%m, %k) : (index, index) -> tensor<?x?xf32>
  %right = call @numbers(%k, %n) : (index, index) -> tensor<?x?xf32>
  %start = call @numbers(%m, %n) : (index, index) -> tensor<?x?xf32>
  %product = linalg.matmul ins(%left, %right : tensor<?x?xf32>, tensor<?x?xf32>)
    outs(%start : tensor<?x?xf32>) -> tensor<?x?xf32>
  %all = vector.transfer_read %product[%c0, %c0], %zero : tensor<?x?xf32>, vector<7x19xf32>
  vector.print %all : vector<7x19xf32>
  return
}
