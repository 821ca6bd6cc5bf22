// Builds a binary tree, and walks it for its sum and its height.
//
// It is written as a naive front end would write it: each mention of a variable copies it, each read of a field copies
// the field, and each variable and temporary is destroyed at the end of its scope.

!borrowed = !own.guaranteed<!own.ref>
!link = !own.optional<!own.ref>
!borrowed_link = !own.guaranteed<!link>
!node = !own.tuple<i64, !link, !link>

// fn build(depth) { if depth == 0 { return nil }; let left = build(depth - 1); let right = build(depth - 1)
//                   let node = Node(depth, left, right); return node }
func.func private @build(%depth: i64) -> !link {
  %zero = arith.constant 0 : i64
  %is_empty = arith.cmpi eq, %depth, %zero : i64
  cf.cond_br %is_empty, ^empty, ^inner
^empty:
  %nothing = own.none : !link
  return %nothing : !link
^inner:
  %one = arith.constant 1 : i64
  %less = arith.subi %depth, %one : i64
  %left = call @build(%less) : (i64) -> !link
  %right = call @build(%less) : (i64) -> !link
  %left_argument = own.copy %left : !link
  %right_argument = own.copy %right : !link
  %node = own.alloc(%depth, %left_argument, %right_argument) : i64, !link, !link
  %result = own.copy %node : !own.ref
  %tree = own.some %result : !own.ref
  own.destroy %node : !own.ref
  own.destroy %right : !link
  own.destroy %left : !link
  return %tree : !link
}

// fn sum(tree) { if let node = tree { return node.number + sum(node.left) + sum(node.right) }; return 0 }
func.func private @sum(%tree: !borrowed_link) -> i64 {
  %subject = own.copy %tree : !borrowed_link
  %node = own.switch %subject, ^inner, ^empty : !link
^inner:
  %number_base = own.copy %node : !own.ref
  %number_scope = own.begin_borrow %number_base : !own.ref
  %number_address = own.field immutable %number_scope[0] of !node : !borrowed
  %number = own.load %number_address : !own.address<i64>
  own.end_borrow %number_scope : !borrowed
  own.destroy %number_base : !own.ref
  %left_base = own.copy %node : !own.ref
  %left_scope = own.begin_borrow %left_base : !own.ref
  %left_address = own.field immutable %left_scope[1] of !node : !borrowed
  %left = own.load_copy %left_address : !own.address<!link>
  own.end_borrow %left_scope : !borrowed
  own.destroy %left_base : !own.ref
  %left_argument = own.begin_borrow %left : !link
  %left_sum = call @sum(%left_argument) : (!borrowed_link) -> i64
  own.end_borrow %left_argument : !borrowed_link
  own.destroy %left : !link
  %right_base = own.copy %node : !own.ref
  %right_scope = own.begin_borrow %right_base : !own.ref
  %right_address = own.field immutable %right_scope[2] of !node : !borrowed
  %right = own.load_copy %right_address : !own.address<!link>
  own.end_borrow %right_scope : !borrowed
  own.destroy %right_base : !own.ref
  %right_argument = own.begin_borrow %right : !link
  %right_sum = call @sum(%right_argument) : (!borrowed_link) -> i64
  own.end_borrow %right_argument : !borrowed_link
  own.destroy %right : !link
  %below = arith.addi %left_sum, %right_sum : i64
  %result = arith.addi %below, %number : i64
  own.destroy %node : !own.ref
  return %result : i64
^empty:
  %zero = arith.constant 0 : i64
  return %zero : i64
}

// fn height(tree) { if let node = tree { return 1 + max(height(node.left), height(node.right)) }; return 0 }
func.func private @height(%tree: !borrowed_link) -> i64 {
  %subject = own.copy %tree : !borrowed_link
  %node = own.switch %subject, ^inner, ^empty : !link
^inner:
  %one = arith.constant 1 : i64
  %left_base = own.copy %node : !own.ref
  %left_scope = own.begin_borrow %left_base : !own.ref
  %left_address = own.field immutable %left_scope[1] of !node : !borrowed
  %left = own.load_copy %left_address : !own.address<!link>
  own.end_borrow %left_scope : !borrowed
  own.destroy %left_base : !own.ref
  %left_argument = own.begin_borrow %left : !link
  %left_height = call @height(%left_argument) : (!borrowed_link) -> i64
  own.end_borrow %left_argument : !borrowed_link
  own.destroy %left : !link
  %right_base = own.copy %node : !own.ref
  %right_scope = own.begin_borrow %right_base : !own.ref
  %right_address = own.field immutable %right_scope[2] of !node : !borrowed
  %right = own.load_copy %right_address : !own.address<!link>
  own.end_borrow %right_scope : !borrowed
  own.destroy %right_base : !own.ref
  %right_argument = own.begin_borrow %right : !link
  %right_height = call @height(%right_argument) : (!borrowed_link) -> i64
  own.end_borrow %right_argument : !borrowed_link
  own.destroy %right : !link
  %below = arith.maxsi %left_height, %right_height : i64
  %result = arith.addi %below, %one : i64
  own.destroy %node : !own.ref
  return %result : i64
^empty:
  %zero = arith.constant 0 : i64
  return %zero : i64
}

// fn main() { let tree = build(10); print(sum(tree)); print(height(tree)) }
func.func @main() -> i32 {
  %ten = arith.constant 10 : i64
  %tree = call @build(%ten) : (i64) -> !link
  %sum_copy = own.copy %tree : !link
  %sum_argument = own.begin_borrow %sum_copy : !link
  %sum = call @sum(%sum_argument) : (!borrowed_link) -> i64
  own.end_borrow %sum_argument : !borrowed_link
  own.destroy %sum_copy : !link
  call @print(%sum) : (i64) -> ()
  %height_copy = own.copy %tree : !link
  %height_argument = own.begin_borrow %height_copy : !link
  %height = call @height(%height_argument) : (!borrowed_link) -> i64
  own.end_borrow %height_argument : !borrowed_link
  own.destroy %height_copy : !link
  call @print(%height) : (i64) -> ()
  own.destroy %tree : !link
  %status = arith.constant 0 : i32
  return %status : i32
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
