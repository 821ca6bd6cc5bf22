// Builds a list of orders that share one product, and walks it for the total price. All fields are mutable.
//
// It is written as a naive front end would write it: each mention of a variable copies it, each read of a field copies
// the field, and each variable and temporary is destroyed at the end of its scope.

!borrowed = !own.guaranteed<!own.ref>
!link = !own.optional<!own.ref>
!borrowed_link = !own.guaranteed<!link>
!product = !own.tuple<i64>
!order = !own.tuple<i64, !own.ref, !link>

// fn price(item) { return item.amount * item.product.price }
func.func private @price(%item: !borrowed) -> i64 {
  %amount_base = own.copy %item : !borrowed
  %amount_scope = own.begin_borrow %amount_base : !own.ref
  %amount_address = own.field %amount_scope[0] of !order : !borrowed
  %amount = own.load %amount_address : !own.address<i64>
  own.end_borrow %amount_scope : !borrowed
  own.destroy %amount_base : !own.ref
  %product_base = own.copy %item : !borrowed
  %product_scope = own.begin_borrow %product_base : !own.ref
  %product_address = own.field %product_scope[1] of !order : !borrowed
  %product = own.load_copy %product_address : !own.address<!own.ref>
  own.end_borrow %product_scope : !borrowed
  own.destroy %product_base : !own.ref
  %price_scope = own.begin_borrow %product : !own.ref
  %price_address = own.field %price_scope[0] of !product : !borrowed
  %price = own.load %price_address : !own.address<i64>
  own.end_borrow %price_scope : !borrowed
  own.destroy %product : !own.ref
  %result = arith.muli %amount, %price : i64
  return %result : i64
}

// fn total(list) { var rest = list; var sum = 0; while let order = rest { sum += price(order); rest = order.next }
//                  return sum }
func.func private @total(%list: !borrowed_link) -> i64 {
  %zero = arith.constant 0 : i64
  %first = own.copy %list : !borrowed_link
  cf.br ^test(%first, %zero : !link, i64)
^test(%rest: !link, %sum: i64):
  %subject = own.copy %rest : !link
  %order = own.switch %subject, ^visit, ^done : !link
^visit:
  %order_copy = own.copy %order : !own.ref
  %argument = own.begin_borrow %order_copy : !own.ref
  %price = call @price(%argument) : (!borrowed) -> i64
  own.end_borrow %argument : !borrowed
  own.destroy %order_copy : !own.ref
  %new_sum = arith.addi %sum, %price : i64
  %next_base = own.copy %order : !own.ref
  %next_scope = own.begin_borrow %next_base : !own.ref
  %next_address = own.field %next_scope[2] of !order : !borrowed
  %next = own.load_copy %next_address : !own.address<!link>
  own.end_borrow %next_scope : !borrowed
  own.destroy %next_base : !own.ref
  own.destroy %rest : !link
  own.destroy %order : !own.ref
  cf.br ^test(%next, %new_sum : !link, i64)
^done:
  own.destroy %rest : !link
  return %sum : i64
}

// fn main() { let product = Product(3); var list = nil; for amount in 0..100 { list = Order(amount, product, list) }
//             for price in 3..6 { product.price = price; print(total(list)) } }
func.func @main() -> i32 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %six = arith.constant 6 : i64
  %hundred = arith.constant 100 : i64
  %product = own.alloc(%three) destructor @announce : i64
  %empty = own.none : !link
  %list = scf.for %amount = %zero to %hundred step %one iter_args(%old = %empty) -> (!link) : i64 {
    %product_argument = own.copy %product : !own.ref
    %old_argument = own.copy %old : !link
    %order = own.alloc(%amount, %product_argument, %old_argument) : i64, !own.ref, !link
    %new = own.some %order : !own.ref
    own.destroy %old : !link
    scf.yield %new : !link
  }
  scf.for %price = %three to %six step %one : i64 {
    %price_base = own.copy %product : !own.ref
    %price_scope = own.begin_borrow %price_base : !own.ref
    %price_address = own.field %price_scope[0] of !product : !borrowed
    own.store %price, %price_address : i64, !own.address<i64>
    own.end_borrow %price_scope : !borrowed
    own.destroy %price_base : !own.ref
    %list_copy = own.copy %list : !link
    %argument = own.begin_borrow %list_copy : !link
    %total = func.call @total(%argument) : (!borrowed_link) -> i64
    own.end_borrow %argument : !borrowed_link
    own.destroy %list_copy : !link
    func.call @print(%total) : (i64) -> ()
  }
  own.destroy %list : !link
  own.destroy %product : !own.ref
  %status = arith.constant 0 : i32
  return %status : i32
}

// Prints a tilde and the object's price.
func.func private @announce(%self: !borrowed) {
  %tilde = arith.constant 126 : i32
  %status = call @putchar(%tilde) : (i32) -> i32
  %address = own.field %self[0] of !product : !borrowed
  %number = own.load %address : !own.address<i64>
  call @print(%number) : (i64) -> ()
  return
}

func.func private @putchar(i32) -> i32

func.func private @print_digits(%number: i64) {
  %ten = arith.constant 10 : i64
  %is_long = arith.cmpi uge, %number, %ten : i64
  scf.if %is_long {
    %leading = arith.divui %number, %ten : i64
    func.call @print_digits(%leading) : (i64) -> ()
  }
  %last = arith.remui %number, %ten : i64
  %digit = arith.trunci %last : i64 to i32
  %zero = arith.constant 48 : i32
  %character = arith.addi %digit, %zero : i32
  %status = call @putchar(%character) : (i32) -> i32
  return
}

func.func private @print(%number: i64) {
  call @print_digits(%number) : (i64) -> ()
  %newline = arith.constant 10 : i32
  %status = call @putchar(%newline) : (i32) -> i32
  return
}
