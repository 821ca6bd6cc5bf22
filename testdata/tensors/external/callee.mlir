// What MLIR's bufferization makes of functions on tensors.

func.func @same(%buffer: memref<2xi32>) -> memref<2xi32> {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  memref.store %nine, %buffer[%c0] : memref<2xi32>
  return %buffer : memref<2xi32>
}

func.func @odd(%buffer: memref<4xi32>) -> memref<2xi32, strided<[2], offset: 1>> {
  %part = memref.subview %buffer[1] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2], offset: 1>>
  return %part : memref<2xi32, strided<[2], offset: 1>>
}

llvm.mlir.global private constant @elements(dense<[5, 6]> : tensor<2xi32>) : !llvm.array<2 x i32>

!descriptor = !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>

llvm.func @global() -> !descriptor {
  %mark = llvm.mlir.constant(0xdeadbeef : i64) : i64
  %allocated = llvm.inttoptr %mark : i64 to !llvm.ptr
  %aligned = llvm.mlir.addressof @elements : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %two = llvm.mlir.constant(2 : i64) : i64
  %0 = llvm.mlir.zero : !descriptor
  %1 = llvm.insertvalue %allocated, %0[0] : !descriptor
  %2 = llvm.insertvalue %aligned, %1[1] : !descriptor
  %3 = llvm.insertvalue %two, %2[3, 0] : !descriptor
  %4 = llvm.insertvalue %one, %3[4, 0] : !descriptor
  llvm.return %4 : !descriptor
}

func.func @twice() -> (memref<2xi32>, memref<2xi32>) {
  %seven = arith.constant 7 : i32
  %buffer = memref.alloc() : memref<2xi32>
  linalg.fill ins(%seven : i32) outs(%buffer : memref<2xi32>)
  return %buffer, %buffer : memref<2xi32>, memref<2xi32>
}
