// clave: build -O2 --emit llvm
// Attributes follow their arguments past a buffer's parts, so the callee writes to a copy. The layout is kept.
module attributes {llvm.data_layout = "e-p:64:64-i64:64"} {
  func.func private @report(memref<i8>, i8 {llvm.signext})

  func.func @clear(%buffer: memref<i8>, %copy: !llvm.ptr {llvm.byval = i32}) {
    %zero = arith.constant 0 : i32
    llvm.store %zero, %copy : i32, !llvm.ptr
    return
  }

  func.func @caller(%buffer: memref<i8>, %cell: !llvm.ptr) -> i8 {
    call @clear(%buffer, %cell) : (memref<i8>, !llvm.ptr) -> ()
    %kept = llvm.load %cell : !llvm.ptr -> i8
    call @report(%buffer, %kept) : (memref<i8>, i8) -> ()
    return %kept : i8
  }
}
