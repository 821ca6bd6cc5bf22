// clave: build --passes sccp,instsimplify,dce
// Each constant is defined where its users can see it, in their dialect, under a name that is free.
func.func @scopes(%c: i1, %x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.addi %one, %one : i32
  scf.if %c {
    %c2_i32 = "my.source"() : () -> i32
    "my.use"(%c2_i32, %two) : (i32, i32) -> ()
  }
  "my.isolated"() ({
    %inner = arith.constant 2 : i32
    "my.use"(%inner) : (i32) -> ()
  }) : () -> ()
  "my.open"() ({
    "my.use"(%x, %two) : (i32, i32) -> ()
  }) : () -> ()
  return %two : i32
}

func.func @not_folded() -> (f16, tensor<2xi32>) {
  %x = arith.constant 1.0001 : f32
  %up = arith.truncf %x upward : f32 to f16
  %t = arith.constant dense<1> : tensor<2xi32>
  %zero = arith.subi %t, %t : tensor<2xi32>
  return %up, %zero : f16, tensor<2xi32>
}

llvm.func @aggregate() -> !llvm.struct<(i32, ptr)> {
  %zero = llvm.mlir.zero : !llvm.struct<(i32, ptr)>
  %five = llvm.mlir.constant(5 : i32) : i32
  %pair = llvm.insertvalue %five, %zero[0] : !llvm.struct<(i32, ptr)>
  llvm.return %pair : !llvm.struct<(i32, ptr)>
}

func.func @extents(%n: index, %m: memref<3x?xf32>) -> (index, index, index, index, memref<3x?xf32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %buffer = memref.alloca(%n) : memref<3x?xf32>
  %static = memref.dim %m, %zero : memref<3x?xf32>
  %unknown = memref.dim %m, %one : memref<3x?xf32>
  %given = memref.dim %buffer, %one : memref<3x?xf32>
  %rank = memref.rank %m : memref<3x?xf32>
  %any = memref.cast %m : memref<3x?xf32> to memref<*xf32>
  %back = memref.cast %any : memref<*xf32> to memref<3x?xf32>
  return %static, %unknown, %given, %rank, %back : index, index, index, index, memref<3x?xf32>
}
