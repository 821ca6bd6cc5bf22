// Two trees that share a subtree. Each node announces its end, which comes when its last parent lets go.

!borrowed = !own.guaranteed<!own.ref>
!link = !own.optional<!own.ref>
!borrowed_link = !own.guaranteed<!link>
!children = !own.tuple<!link, !link>
!node = !own.tuple<i64, !children>

func.func private @node(%number: i64, %left: !link, %right: !link) -> !link {
  %children = own.tuple(%left, %right) : !link, !link
  %node = own.alloc(%number, %children) destructor @announce : i64, !children
  %tree = own.some %node : !own.ref
  return %tree : !link
}

// The whole walk borrows, so it touches no count.
func.func private @sum(%tree: !borrowed_link) -> i64 {
  %node = own.switch %tree, ^inner, ^empty : !borrowed_link
^inner:
  %number_address = own.field immutable %node[0] of !node : !borrowed
  %number = own.load %number_address : !own.address<i64>
  %children_address = own.field %node[1] of !node : !borrowed
  %children = own.load_borrow %children_address : !own.address<!children>
  %left, %right = own.destructure %children : !own.guaranteed<!children>
  %left_sum = call @sum(%left) : (!borrowed_link) -> i64
  %right_sum = call @sum(%right) : (!borrowed_link) -> i64
  own.end_borrow %children : !own.guaranteed<!children>
  %below = arith.addi %left_sum, %right_sum : i64
  %total = arith.addi %below, %number : i64
  return %total : i64
^empty:
  %zero = arith.constant 0 : i64
  return %zero : i64
}

// Drops the left subtree, and moves the right one there.
func.func private @prune(%tree: !borrowed_link) {
  %node = own.switch %tree, ^inner, ^done : !borrowed_link
^inner:
  %address = own.field %node[1] of !node : !borrowed
  %children = own.load_borrow %address : !own.address<!children>
  %right = own.extract %children[1] : !own.guaranteed<!children>
  %kept = own.copy %right : !borrowed_link
  own.end_borrow %children : !own.guaranteed<!children>
  %empty = own.none : !link
  %pruned = own.tuple(%kept, %empty) : !link, !link
  own.store_assign %pruned, %address : !children, !own.address<!children>
  cf.br ^done
^done:
  return
}

func.func private @show(%tree: !borrowed_link) {
  %total = call @sum(%tree) : (!borrowed_link) -> i64
  call @print(%total) : (i64) -> ()
  return
}

func.func @main() -> i32 {
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %four = arith.constant 4 : i64
  %eight = arith.constant 8 : i64
  %sixteen = arith.constant 16 : i64
  %empty = own.none : !link
  %leaf = call @node(%one, %empty, %empty) : (i64, !link, !link) -> !link
  %same_leaf = own.copy %leaf : !link
  %shared = call @node(%two, %leaf, %same_leaf) : (i64, !link, !link) -> !link
  %same_shared = own.copy %shared : !link
  %first = call @node(%four, %empty, %shared) : (i64, !link, !link) -> !link
  %other_leaf = call @node(%eight, %empty, %empty) : (i64, !link, !link) -> !link
  %second = call @node(%sixteen, %same_shared, %other_leaf) : (i64, !link, !link) -> !link

  %first_borrow = own.begin_borrow %first : !link
  call @show(%first_borrow) : (!borrowed_link) -> ()
  own.end_borrow %first_borrow : !borrowed_link
  own.destroy %first : !link

  %second_borrow = own.begin_borrow %second : !link
  call @show(%second_borrow) : (!borrowed_link) -> ()
  call @prune(%second_borrow) : (!borrowed_link) -> ()
  call @show(%second_borrow) : (!borrowed_link) -> ()
  own.end_borrow %second_borrow : !borrowed_link
  own.destroy %second : !link
  %status = arith.constant 0 : i32
  return %status : i32
}

// Prints a tilde and the object's number.
func.func private @announce(%self: !borrowed) {
  %tilde = arith.constant 126 : i32
  %status = call @putchar(%tilde) : (i32) -> i32
  %address = own.field immutable %self[0] of !node : !borrowed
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
