
// The functions for one type of element. The words in capitals are replaced.

llvm.func linkonce_odr hidden @clave.print_at.SUFFIX(%base: !llvm.ptr, %offset: !index) {
  %address = llvm.getelementptr %base[%offset] : (!llvm.ptr, !index) -> !llvm.ptr, ELEMENT
  %element = llvm.load %address {alignment = 1 : i64} : !llvm.ptr -> ELEMENT
  llvm.call @clave.PRINTER(%element) : (ELEMENT) -> ()
  llvm.return
}

llvm.func linkonce_odr hidden @clave.printMemrefSUFFIX(%rank: !index, %descriptor: !llvm.ptr) {
  %print = llvm.mlir.addressof @clave.print_at.SUFFIX : !llvm.ptr
  llvm.call @clave.print_buffer(%rank, %descriptor, %print) : (!index, !llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

llvm.func linkonce_odr hidden @clave._mlir_ciface_printMemrefSUFFIX(%address: !llvm.ptr) {
  %buffer = llvm.load %address : !llvm.ptr -> !unranked
  %rank = llvm.extractvalue %buffer[0] : !unranked
  %descriptor = llvm.extractvalue %buffer[1] : !unranked
  llvm.call @clave.printMemrefSUFFIX(%rank, %descriptor) : (!index, !llvm.ptr) -> ()
  llvm.return
}
