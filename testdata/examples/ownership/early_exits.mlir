// A function with several ways out, each of which cleans up what exists by then. The way that aborts may leak.

!borrowed = !own.guaranteed<!own.ref>
!box = !own.tuple<i64>
!halves = !own.tuple<!own.ref, !own.ref, i64>
!outcome = !own.optional<!halves>

func.func private @abort()

func.func private @number(%box: !borrowed) -> i64 {
  %address = own.field immutable %box[0] of !box : !borrowed
  %number = own.load %address : !own.address<i64>
  return %number : i64
}

// Splits a box into its tens and units. It fails for numbers below ten, and for those that end in zero.
func.func private @split(%box: !own.ref) -> !outcome {
  %zero = arith.constant 0 : i64
  %ten = arith.constant 10 : i64
  %failure = own.none : !outcome
  %scope = own.begin_borrow %box : !own.ref
  %number = call @number(%scope) : (!borrowed) -> i64
  %is_negative = arith.cmpi slt, %number, %zero : i64
  cf.cond_br %is_negative, ^fatal, ^check_size
^fatal:
  call @abort() : () -> ()
  ub.unreachable
^check_size:
  %is_small = arith.cmpi slt, %number, %ten : i64
  cf.cond_br %is_small, ^too_small, ^make_tens
^too_small:
  own.end_borrow %scope : !borrowed
  own.destroy %box : !own.ref
  return %failure : !outcome
^make_tens:
  %quotient = arith.divsi %number, %ten : i64
  %tens = own.alloc(%quotient) destructor @announce : i64
  %remainder = arith.remsi %number, %ten : i64
  own.end_borrow %scope : !borrowed
  %is_round = arith.cmpi eq, %remainder, %zero : i64
  cf.cond_br %is_round, ^round, ^make_units
^round:
  own.destroy %tens : !own.ref
  own.destroy %box : !own.ref
  return %failure : !outcome
^make_units:
  %units = own.alloc(%remainder) destructor @announce : i64
  own.destroy %box : !own.ref
  %halves = own.tuple(%tens, %units, %number) : !own.ref, !own.ref, i64
  %success = own.some %halves : !halves
  return %success : !outcome
}

// Counts up from `%start` to the first number that splits, and leaves the loop with its units.
func.func private @search(%start: i64) -> !own.ref {
  %one = arith.constant 1 : i64
  cf.br ^try(%start : i64)
^try(%candidate: i64):
  %box = own.alloc(%candidate) destructor @announce : i64
  %outcome = call @split(%box) : (!own.ref) -> !outcome
  %halves = own.switch %outcome, ^found, ^retry : !outcome
^retry:
  %next = arith.addi %candidate, %one : i64
  cf.br ^try(%next : i64)
^found:
  %tens, %units, %whole = own.destructure %halves : !halves
  call @print(%whole) : (i64) -> ()
  own.destroy %tens : !own.ref
  return %units : !own.ref
}

// An unowned parameter promises nothing, so it is copied before it is used.
func.func private @peek(%box: !own.unowned<!own.ref>) {
  %kept = own.copy %box : !own.unowned<!own.ref>
  %scope = own.begin_borrow %kept : !own.ref
  %number = call @number(%scope) : (!borrowed) -> i64
  own.end_borrow %scope : !borrowed
  own.destroy %kept : !own.ref
  call @print(%number) : (i64) -> ()
  return
}

func.func @main() -> i32 {
  %nine = arith.constant 9 : i64
  %seventy = arith.constant 70 : i64
  %first = call @search(%nine) : (i64) -> !own.ref
  %second = call @search(%seventy) : (i64) -> !own.ref
  %glimpse = own.unowned %second : !own.ref
  call @peek(%glimpse) : (!own.unowned<!own.ref>) -> ()
  %moved = own.move %second : !own.ref
  own.destroy %moved : !own.ref
  own.destroy %first : !own.ref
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
