// Moves money between two accounts, which change places after each transfer.
//
// It is written as a naive front end would write it: each mention of a variable copies it, each read of a field copies
// the field, and each variable and temporary is destroyed at the end of its scope.

!borrowed = !own.guaranteed<!own.ref>
!account = !own.tuple<i64>

// fn transfer(source, target, amount) { if source.balance < amount { return }
//                                       source.balance -= amount; target.balance += amount }
func.func private @transfer(%source: !borrowed, %target: !borrowed, %amount: i64) {
  %funds_base = own.copy %source : !borrowed
  %funds_scope = own.begin_borrow %funds_base : !own.ref
  %funds_address = own.field %funds_scope[0] of !account : !borrowed
  %funds = own.load %funds_address : !own.address<i64>
  own.end_borrow %funds_scope : !borrowed
  own.destroy %funds_base : !own.ref
  %is_short = arith.cmpi slt, %funds, %amount : i64
  cf.cond_br %is_short, ^refuse, ^pay
^refuse:
  return
^pay:
  %before_base = own.copy %source : !borrowed
  %before_scope = own.begin_borrow %before_base : !own.ref
  %before_address = own.field %before_scope[0] of !account : !borrowed
  %before = own.load %before_address : !own.address<i64>
  own.end_borrow %before_scope : !borrowed
  own.destroy %before_base : !own.ref
  %less = arith.subi %before, %amount : i64
  %debit_base = own.copy %source : !borrowed
  %debit_scope = own.begin_borrow %debit_base : !own.ref
  %debit_address = own.field %debit_scope[0] of !account : !borrowed
  own.store %less, %debit_address : i64, !own.address<i64>
  own.end_borrow %debit_scope : !borrowed
  own.destroy %debit_base : !own.ref
  %held_base = own.copy %target : !borrowed
  %held_scope = own.begin_borrow %held_base : !own.ref
  %held_address = own.field %held_scope[0] of !account : !borrowed
  %held = own.load %held_address : !own.address<i64>
  own.end_borrow %held_scope : !borrowed
  own.destroy %held_base : !own.ref
  %more = arith.addi %held, %amount : i64
  %credit_base = own.copy %target : !borrowed
  %credit_scope = own.begin_borrow %credit_base : !own.ref
  %credit_address = own.field %credit_scope[0] of !account : !borrowed
  own.store %more, %credit_address : i64, !own.address<i64>
  own.end_borrow %credit_scope : !borrowed
  own.destroy %credit_base : !own.ref
  return
}

// fn main() { var payer = Account(1000); var payee = Account(0)
//             for amount in 0..100 { transfer(payer, payee, amount); let spare = payer; payer = payee; payee = spare } }
func.func @main() -> i32 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %hundred = arith.constant 100 : i64
  %thousand = arith.constant 1000 : i64
  %rich = own.alloc(%thousand) destructor @announce : i64
  %poor = own.alloc(%zero) destructor @announce : i64
  %last_payer, %last_payee = scf.for %amount = %zero to %hundred step %one
      iter_args(%payer = %rich, %payee = %poor) -> (!own.ref, !own.ref) : i64 {
    %payer_copy = own.copy %payer : !own.ref
    %payee_copy = own.copy %payee : !own.ref
    %source = own.begin_borrow %payer_copy : !own.ref
    %target = own.begin_borrow %payee_copy : !own.ref
    func.call @transfer(%source, %target, %amount) : (!borrowed, !borrowed, i64) -> ()
    own.end_borrow %target : !borrowed
    own.end_borrow %source : !borrowed
    own.destroy %payee_copy : !own.ref
    own.destroy %payer_copy : !own.ref
    %spare = own.copy %payer : !own.ref
    %new_payer = own.copy %payee : !own.ref
    own.destroy %payer : !own.ref
    %new_payee = own.copy %spare : !own.ref
    own.destroy %payee : !own.ref
    own.destroy %spare : !own.ref
    scf.yield %new_payer, %new_payee : !own.ref, !own.ref
  }
  own.destroy %last_payee : !own.ref
  own.destroy %last_payer : !own.ref
  %status = arith.constant 0 : i32
  return %status : i32
}

// Prints a tilde and the object's balance.
func.func private @announce(%self: !borrowed) {
  %tilde = arith.constant 126 : i32
  %status = call @putchar(%tilde) : (i32) -> i32
  %address = own.field %self[0] of !account : !borrowed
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
