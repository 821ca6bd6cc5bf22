// clave: build -O0 --emit llvm --verify-each
memref.global "private" constant @grid : memref<1x2xindex> = dense<3>

func.func @rows(%a: vector<2x2xf32>) -> vector<2x2xi1> {
  %b = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>
  %sum = arith.addf %a, %b fastmath<nnan> : vector<2x2xf32>
  %power = math.exp %sum : vector<2x2xf32>
  %less = arith.cmpf olt, %power, %a : vector<2x2xf32>
  return %less : vector<2x2xi1>
}

func.func @no_dimension(%a: vector<index>) -> vector<i8> {
  %narrow = arith.index_cast %a : vector<index> to vector<i8>
  return %narrow : vector<i8>
}
