// A generic stack, used with objects, with tuples that hold objects, and with plain numbers. The generic code is
// written for owned items. For numbers its copies, borrows and destroys come to nothing.

!T = !gen.parameter<T>
!borrowed = !own.guaranteed<!own.ref>
!link = !own.optional<!own.ref>
!borrowed_link = !own.guaranteed<!link>
!box = !own.tuple<i64>
!entry = !own.tuple<i64, !own.ref>
!stack = !own.tuple<!link>
!cell = !own.tuple<!T, !link>

func.func private @new_stack() -> !own.ref {
  %empty = own.none : !link
  %stack = own.alloc(%empty) : !link
  return %stack : !own.ref
}

gen.func private @push<T>(%stack: !borrowed, %item: !T) {
  %top = own.field %stack[0] of !stack : !borrowed
  %below = own.load_take %top : !own.address<!link>
  %cell = own.alloc(%item, %below) : !T, !link
  %link = own.some %cell : !own.ref
  own.store_init %link, %top : !link, !own.address<!link>
  func.return
}

gen.func private @push_twice<T>(%stack: !borrowed, %item: !own.guaranteed<!T>) {
  %first = own.copy %item : !own.guaranteed<!T>
  %second = own.copy %item : !own.guaranteed<!T>
  gen.call @push<T>(%stack, %first) : (!borrowed, !T) -> ()
  gen.call @push<T>(%stack, %second) : (!borrowed, !T) -> ()
  func.return
}

gen.func private @pop<T>(%stack: !borrowed) -> !own.optional<!T> {
  %top = own.field %stack[0] of !stack : !borrowed
  %link = own.load_copy %top : !own.address<!link>
  %cell = own.switch %link, ^full, ^empty : !link
^full:
  %scope = own.begin_borrow %cell : !own.ref
  %item_address = own.field %scope[0] of !cell : !borrowed
  %item = own.load_take %item_address : !own.address<!T>
  %below_address = own.field %scope[1] of !cell : !borrowed
  %below = own.load_take %below_address : !own.address<!link>
  own.end_borrow %scope : !borrowed
  own.store_assign %below, %top : !link, !own.address<!link>
  own.destroy %cell : !own.ref
  %result = own.some %item : !T
  func.return %result : !own.optional<!T>
^empty:
  %nothing = own.none : !own.optional<!T>
  func.return %nothing : !own.optional<!T>
}

// Pushes `%item` twice, pops one of the two, and drops the stack with the other.
gen.func private @round_trip<T>(%item: !T) -> !T {
  %stack = func.call @new_stack() : () -> !own.ref
  %scope = own.begin_borrow %stack : !own.ref
  %view = own.begin_borrow %item : !T
  gen.call @push_twice<T>(%scope, %view) : (!borrowed, !own.guaranteed<!T>) -> ()
  own.end_borrow %view : !own.guaranteed<!T>
  own.destroy %item : !T
  %popped = gen.call @pop<T>(%scope) : (!borrowed) -> !own.optional<!T>
  %result = own.switch %popped, ^done, ^impossible : !own.optional<!T>
^done:
  own.end_borrow %scope : !borrowed
  own.destroy %stack : !own.ref
  func.return %result : !T
^impossible:
  ub.unreachable
}

func.func @main() -> i32 {
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %three = arith.constant 3 : i64
  %number = gen.call @round_trip<i64>(%one) : (i64) -> i64
  call @print(%number) : (i64) -> ()

  %box = own.alloc(%two) destructor @announce : i64
  %same_box = gen.call @round_trip<!own.ref>(%box) : (!own.ref) -> !own.ref
  %entry = own.tuple(%three, %same_box) : i64, !own.ref
  %same_entry = gen.call @round_trip<!entry>(%entry) : (!entry) -> !entry
  %key, %value = own.destructure %same_entry : !entry
  call @print(%key) : (i64) -> ()

  %stack = call @new_stack() : () -> !own.ref
  %scope = own.begin_borrow %stack : !own.ref
  %other = own.alloc(%one) destructor @announce : i64
  gen.call @push<!own.ref>(%scope, %value) : (!borrowed, !own.ref) -> ()
  gen.call @push<!own.ref>(%scope, %other) : (!borrowed, !own.ref) -> ()
  own.end_borrow %scope : !borrowed
  own.destroy %stack : !own.ref
  %status = arith.constant 0 : i32
  return %status : i32
}

// Prints a tilde and the object's number.
func.func private @announce(%self: !borrowed) {
  %tilde = arith.constant 126 : i32
  %status = call @putchar(%tilde) : (i32) -> i32
  %address = own.field immutable %self[0] of !box : !borrowed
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
