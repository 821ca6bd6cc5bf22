// Elements that are `sparse`, or in a resource.

#aliased = dense_resource<"whole numbers"> : tensor<2xi16>
memref.global "private" constant @global : memref<2xf32> = dense_resource<floats>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant -1.0 : f32
  %blob = arith.constant dense_resource<floats> : tensor<2xf32>
  %0 = vector.transfer_read %blob[%c0], %none : tensor<2xf32>, vector<2xf32>
  vector.print %0 : vector<2xf32>
  %named = arith.constant #aliased
  %1 = tensor.extract %named[%c1] : tensor<2xi16>
  vector.print %1 : i16
  %global = memref.get_global @global : memref<2xf32>
  %2 = memref.load %global[%c1] : memref<2xf32>
  vector.print %2 : f32
  %listed = arith.constant sparse<[[1, 0], [0, 2]], [5.0, 6.0]> : tensor<2x3xf32>
  %3 = vector.transfer_read %listed[%c0, %c0], %none : tensor<2x3xf32>, vector<2x3xf32>
  vector.print %3 : vector<2x3xf32>
  %same = arith.constant sparse<[0, 2], 7> : vector<3xi32>
  vector.print %same : vector<3xi32>
  %corner = arith.constant sparse<1, 8> : vector<2x2xi32>
  vector.print %corner : vector<2x2xi32>
  %bytes = arith.constant sparse<[[2], [0]], "0x01000200"> : vector<3xi16>
  vector.print %bytes : vector<3xi16>
  %empty = arith.constant sparse<> : vector<2xi32>
  vector.print %empty : vector<2xi32>
  return
}

{-# dialect_resources: { builtin: { floats: "0x040000000000803F00000040", "whole numbers": "0x020000000300FEFF" } } #-}
