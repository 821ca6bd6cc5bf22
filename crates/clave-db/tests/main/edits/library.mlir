gen.interface @Step<T> {step}
gen.func @once<T, W: @Step<T>>(%x: !gen.parameter<T>) -> !gen.parameter<T> {
  %y = gen.call W[step](%x) : (!gen.parameter<T>) -> !gen.parameter<T>
  func.return %y : !gen.parameter<T>
}
gen.func @twice<T, W: @Step<T>>(%x: !gen.parameter<T>) -> !gen.parameter<T> {
  %y = gen.call @once<T, W>(%x) : (!gen.parameter<T>) -> !gen.parameter<T>
  %z = gen.call @once<T, W>(%y) : (!gen.parameter<T>) -> !gen.parameter<T>
  func.return %z : !gen.parameter<T>
}
gen.func @unbox<T>(%box: !own.ref) -> !gen.parameter<T> {
  %scope = own.begin_borrow %box : !own.ref
  %address = own.field %scope[0] of !own.tuple<!gen.parameter<T>> : !own.guaranteed<!own.ref>
  %item = own.load_copy %address : !own.address<!gen.parameter<T>>
  own.end_borrow %scope : !own.guaranteed<!own.ref>
  own.destroy %box : !own.ref
  func.return %item : !gen.parameter<T>
}
