// Each buffer is freed once, and not before its last use. The test sends the calls of `malloc` and
// `free` to functions that count, and that wipe what is freed.

llvm.mlir.global internal @arena(dense<0> : tensor<131072xi8>) {alignment = 16} : !llvm.array<131072 x i8>
llvm.mlir.global internal @used(0 : i64) : i64
llvm.mlir.global internal @live(0 : i64) : i64

llvm.func internal @bump(%counter: !llvm.ptr, %by: i64) -> i64 {
  %old = llvm.load volatile %counter : !llvm.ptr -> i64
  %new = llvm.add %old, %by : i64
  llvm.store volatile %new, %counter : i64, !llvm.ptr
  llvm.return %old : i64
}

llvm.func @counted_malloc(%size: i64) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i64) : i64
  %low = llvm.mlir.constant(127 : i64) : i64
  %most = llvm.or %size, %low : i64
  %rounded = llvm.add %most, %one : i64
  %used = llvm.mlir.addressof @used : !llvm.ptr
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %start = llvm.call @bump(%used, %rounded) : (!llvm.ptr, i64) -> i64
  %count = llvm.call @bump(%live, %one) : (!llvm.ptr, i64) -> i64
  %arena = llvm.mlir.addressof @arena : !llvm.ptr
  %block = llvm.getelementptr %arena[%start] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.return %block : !llvm.ptr
}

llvm.func @counted_free(%block: !llvm.ptr) {
  %less = llvm.mlir.constant(-1 : i64) : i64
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %count = llvm.call @bump(%live, %less) : (!llvm.ptr, i64) -> i64
  %junk = llvm.mlir.constant(-1 : i8) : i8
  %size = llvm.mlir.constant(128 : i64) : i64
  "llvm.intr.memset"(%block, %junk, %size) <{isVolatile = true}> : (!llvm.ptr, i8, i64) -> ()
  llvm.return
}

func.func @show(%tensor: tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %none = arith.constant 0 : i32
  %lanes = vector.transfer_read %tensor[%c0], %none : tensor<4xi32>, vector<4xi32>
  vector.print %lanes : vector<4xi32>
  return
}

// A loop of branches, whose tensors trade places each round.
func.func @loop(%rounds: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i32
  %ones = arith.constant dense<1> : tensor<4xi32>
  cf.br ^head(%c0, %ones, %ones : index, tensor<4xi32>, tensor<4xi32>)
^head(%i: index, %first: tensor<4xi32>, %second: tensor<4xi32>):
  %goes_on = arith.cmpi ult, %i, %rounds : index
  cf.cond_br %goes_on, ^body, ^end
^body:
  %changed = tensor.insert %two into %first[%i] : tensor<4xi32>
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next, %second, %changed : index, tensor<4xi32>, tensor<4xi32>)
^end:
  call @show(%second) : (tensor<4xi32>) -> ()
  return
}

// A tensor from a later block, of which only one path uses a slice.
func.func @fork(%uses: i1, %value: i32) {
  %c0 = arith.constant 0 : index
  cf.br ^make
^make:
  %made = tensor.splat %value : tensor<8xi32>
  %half = tensor.extract_slice %made[4] [4] [1] : tensor<8xi32> to tensor<4xi32>
  cf.cond_br %uses, ^use, ^end
^use:
  call @show(%half) : (tensor<4xi32>) -> ()
  cf.br ^end
^end:
  return
}

func.func @first(%buffer: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %element = memref.load %buffer[%c0] : memref<?xi32>
  vector.print %element : i32
  return
}

// A buffer that goes through a choice and into a call.
func.func @lend(%which: i1, %value: i32) {
  %filled = tensor.splat %value : tensor<4xi32>
  %doubled = arith.addi %filled, %filled : tensor<4xi32>
  %left = bufferization.to_buffer %filled read_only : tensor<4xi32> to memref<4xi32>
  %right = bufferization.to_buffer %doubled : tensor<4xi32> to memref<4xi32>
  %chosen = arith.select %which, %left, %right : memref<4xi32>
  cf.br ^later(%chosen : memref<4xi32>)
^later(%buffer: memref<4xi32>):
  %any = memref.cast %buffer : memref<4xi32> to memref<?xi32>
  call @first(%any) : (memref<?xi32>) -> ()
  return
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %yes = arith.constant true
  %no = arith.constant false
  %five = arith.constant 5 : i32
  call @loop(%c3) : (index) -> ()
  call @fork(%yes, %five) : (i1, i32) -> ()
  call @fork(%no, %five) : (i1, i32) -> ()
  call @lend(%no, %five) : (i1, i32) -> ()
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %leaked = llvm.load volatile %live : !llvm.ptr -> i64
  vector.print %leaked : i64
  return
}
