// clave: build -O0 --emit llvm --target x86_64-unknown-linux-gnu
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i64>>} {
  func.func @same(%n: index) -> index {
    return %n : index
  }
}
