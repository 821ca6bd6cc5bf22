// clave: opt --convert-func-to-llvm=use-bare-ptr-memref-call-conv=1
func.func private @external(memref<4xf32>)
