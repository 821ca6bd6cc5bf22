// clave: build --passes inline
// Inlining copies the argument with an intrinsic, which the output then has to declare.
llvm.func @use(!llvm.ptr)

llvm.func internal @callee(%p: !llvm.ptr {llvm.byval = !llvm.array<64 x i8>}) {
  llvm.call @use(%p) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @caller(%p: !llvm.ptr) {
  llvm.call @callee(%p) : (!llvm.ptr {llvm.byval = !llvm.array<64 x i8>}) -> ()
  llvm.return
}
