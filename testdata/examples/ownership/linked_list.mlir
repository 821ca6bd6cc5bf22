// A singly linked list that is built, reversed in place, walked and dropped. The second list is long enough to
// overflow the stack if freeing it recursed.

!borrowed = !own.guaranteed<!own.ref>
!link = !own.optional<!own.ref>
!borrowed_link = !own.guaranteed<!link>
!node = !own.tuple<i64, !link>

// The numbers from `%count` down to 1.
func.func private @count_down(%count: index) -> !link {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %empty = own.none : !link
  %list = scf.for %index = %zero to %count step %one iter_args(%rest = %empty) -> (!link) {
    %position = arith.addi %index, %one : index
    %number = arith.index_cast %position : index to i64
    %node = own.alloc(%number, %rest) : i64, !link
    %longer = own.some %node : !own.ref
    scf.yield %longer : !link
  }
  return %list : !link
}

// It moves every link, and so copies nothing.
func.func private @reverse(%list: !link) -> !link {
  %empty = own.none : !link
  cf.br ^test(%list, %empty : !link, !link)
^test(%rest: !link, %reversed: !link):
  %node = own.switch %rest, ^relink, ^done : !link
^relink:
  %borrow = own.begin_borrow %node : !own.ref
  %address = own.field %borrow[1] of !node : !borrowed
  %next = own.load_take %address : !own.address<!link>
  own.store_init %reversed, %address : !link, !own.address<!link>
  own.end_borrow %borrow : !borrowed
  %head = own.some %node : !own.ref
  cf.br ^test(%next, %head : !link, !link)
^done:
  return %reversed : !link
}

// Reads the list as the digits of a number in `%base`.
func.func private @fold(%list: !borrowed_link, %base: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %first = own.copy %list : !borrowed_link
  cf.br ^test(%first, %zero : !link, i64)
^test(%rest: !link, %total: i64):
  %node = own.switch %rest, ^visit, ^done : !link
^visit:
  %borrow = own.begin_borrow %node : !own.ref
  %number_address = own.field %borrow[0] of !node : !borrowed
  %number = own.load %number_address : !own.address<i64>
  %next_address = own.field %borrow[1] of !node : !borrowed
  %next = own.load_copy %next_address : !own.address<!link>
  own.end_borrow %borrow : !borrowed
  own.destroy %node : !own.ref
  %shifted = arith.muli %total, %base : i64
  %sum = arith.addi %shifted, %number : i64
  cf.br ^test(%next, %sum : !link, i64)
^done:
  return %total : i64
}

func.func private @show(%list: !link, %base: i64) -> !link {
  %borrow = own.begin_borrow %list : !link
  %total = call @fold(%borrow, %base) : (!borrowed_link, i64) -> i64
  own.end_borrow %borrow : !borrowed_link
  call @print(%total) : (i64) -> ()
  return %list : !link
}

func.func @main() -> i32 {
  %five = arith.constant 5 : index
  %ten = arith.constant 10 : i64
  %short = call @count_down(%five) : (index) -> !link
  %shown = call @show(%short, %ten) : (!link, i64) -> !link
  %reversed = call @reverse(%shown) : (!link) -> !link
  %shown_again = call @show(%reversed, %ten) : (!link, i64) -> !link
  own.destroy %shown_again : !link

  %many = arith.constant 300000 : index
  %one = arith.constant 1 : i64
  %long = call @count_down(%many) : (index) -> !link
  %summed = call @show(%long, %one) : (!link, i64) -> !link
  own.destroy %summed : !link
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
