// clave: check --link

gen.func @deeper<T>() {
  gen.call @deeper<tuple<!gen.parameter<T>>>() : () -> ()
  func.return
}

func.func @main() {
  gen.call @deeper<i1>() : () -> ()
  return
}
