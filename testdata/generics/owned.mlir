// clave: build --link -O1
// A generic destructor, and a generic type that turns out to be owned.

!T = !gen.parameter<T>
!borrowed = !own.guaranteed<!own.ref>
!maybe = !gen.apply<@Maybe, T>

gen.type @Maybe<T> = !own.optional<!T>

gen.func private @empty<T>(%box: !borrowed) {
  %address = own.field %box[0] of !own.tuple<!T> : !borrowed
  %item = own.load_take %address : !own.address<!T>
  own.destroy %item : !T
  func.return
}

gen.func @box<T>(%item: !T) -> !own.ref {
  %box = own.alloc(%item) destructor @empty<T> : !T
  func.return %box : !own.ref
}

gen.func @wrap<T>(%item: !T) -> !maybe {
  %some = own.some %item : !T
  %maybe = gen.cast %some : !own.optional<!T> to !maybe
  func.return %maybe : !maybe
}

func.func @main(%number: i32) -> !own.optional<!own.ref> {
  %box = gen.call @box<i32>(%number) : (i32) -> !own.ref
  %maybe = gen.call @wrap<!own.ref>(%box) : (!own.ref) -> !own.optional<!own.ref>
  return %maybe : !own.optional<!own.ref>
}

func.func @plain(%number: i64) -> !own.ref {
  %box = own.alloc(%number) destructor @empty<i64> : i64
  return %box : !own.ref
}
