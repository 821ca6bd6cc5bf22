// clave: build -O2
// `T` may be owned, so the branch must not become a select.

!T = !gen.parameter<T>

gen.func @swap<T>(%swaps: i1, %a: !T, %b: !T) -> (!T, !T) {
  cf.cond_br %swaps, ^done(%b, %a : !T, !T), ^done(%a, %b : !T, !T)
^done(%first: !T, %second: !T):
  func.return %first, %second : !T, !T
}
