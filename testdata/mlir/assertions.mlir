// clave: opt --canonicalize
func.func @checks(%n: i32, %unknown: i1) {
  %same = arith.cmpi eq, %n, %n : i32
  cf.assert %same, "always holds"
  cf.assert %unknown, "may fail"
  return
}
