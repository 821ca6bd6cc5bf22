// clave: check

!T = !gen.parameter<T>

gen.func @wrong<T>(%item: !T) {
  own.destroy %item : !T
  own.destroy %item : !T
  func.return
}

gen.func @right<T>(%item: !T) {
  own.destroy %item : !T
  func.return
}
