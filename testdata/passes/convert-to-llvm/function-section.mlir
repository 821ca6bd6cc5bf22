// clave: build -O0 --emit llvm
func.func @placed() attributes {section = "boot"} {
  return
}
