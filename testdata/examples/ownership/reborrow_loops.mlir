// Loops whose block arguments reborrow: a scope passes from one turn to the next, with or without its owner.

!borrowed = !own.guaranteed<!own.ref>
!box = !own.tuple<i64>

func.func private @number(%box: !borrowed) -> i64 {
  %address = own.field immutable %box[0] of !box : !borrowed
  %number = own.load %address : !own.address<i64>
  return %number : i64
}

// Looks at the two boxes in turn. Both scopes change places on each back edge.
func.func private @alternate(%first: !borrowed, %second: !borrowed, %turns: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %first_scope = own.begin_borrow %first : !borrowed
  %second_scope = own.begin_borrow %second : !borrowed
  cf.br ^turn(%first_scope, %second_scope, %turns : !borrowed, !borrowed, i64)
^turn(%current: !borrowed, %other: !borrowed, %left: i64):
  %number = call @number(%current) : (!borrowed) -> i64
  call @print(%number) : (i64) -> ()
  %fewer = arith.subi %left, %one : i64
  %goes_on = arith.cmpi sgt, %fewer, %zero : i64
  cf.cond_br %goes_on, ^turn(%other, %current, %fewer : !borrowed, !borrowed, i64), ^done
^done:
  own.end_borrow %other : !borrowed
  own.end_borrow %current : !borrowed
  return
}

// Replaces the box with one of twice its number until that passes `%limit`. The owner travels with its scope.
func.func private @double_past(%start: !own.ref, %limit: i64) -> !own.ref {
  %start_scope = own.begin_borrow %start : !own.ref
  %box, %scope = scf.while (%owner = %start, %view = %start_scope) : (!own.ref, !borrowed) -> (!own.ref, !borrowed) {
    %number = func.call @number(%view) : (!borrowed) -> i64
    %is_small = arith.cmpi sle, %number, %limit : i64
    scf.condition(%is_small) %owner, %view : !own.ref, !borrowed
  } do {
  ^step(%old: !own.ref, %old_view: !borrowed):
    %number = func.call @number(%old_view) : (!borrowed) -> i64
    own.end_borrow %old_view : !borrowed
    own.destroy %old : !own.ref
    %twice = arith.addi %number, %number : i64
    %new = own.alloc(%twice) destructor @announce : i64
    %new_view = own.begin_borrow %new : !own.ref
    scf.yield %new, %new_view : !own.ref, !borrowed
  }
  own.end_borrow %scope : !borrowed
  return %box : !own.ref
}

// The larger number, read through a scope that comes from either region.
func.func private @larger(%first: !borrowed, %second: !borrowed) -> i64 {
  %first_number = call @number(%first) : (!borrowed) -> i64
  %second_number = call @number(%second) : (!borrowed) -> i64
  %is_first = arith.cmpi sgt, %first_number, %second_number : i64
  %chosen = scf.if %is_first -> (!borrowed) {
    %scope = own.begin_borrow %first : !borrowed
    scf.yield %scope : !borrowed
  } else {
    %scope = own.begin_borrow %second : !borrowed
    scf.yield %scope : !borrowed
  }
  %number = call @number(%chosen) : (!borrowed) -> i64
  own.end_borrow %chosen : !borrowed
  return %number : i64
}

func.func @main() -> i32 {
  %three = arith.constant 3 : i64
  %five = arith.constant 5 : i64
  %thirty = arith.constant 30 : i64
  %small = own.alloc(%three) destructor @announce : i64
  %seed = own.alloc(%five) destructor @announce : i64
  %large = call @double_past(%seed, %thirty) : (!own.ref, i64) -> !own.ref

  %small_scope = own.begin_borrow %small : !own.ref
  %large_scope = own.begin_borrow %large : !own.ref
  call @alternate(%small_scope, %large_scope, %three) : (!borrowed, !borrowed, i64) -> ()
  %most = call @larger(%small_scope, %large_scope) : (!borrowed, !borrowed) -> i64
  call @print(%most) : (i64) -> ()
  own.end_borrow %small_scope : !borrowed
  own.end_borrow %large_scope : !borrowed
  own.destroy %large : !own.ref
  own.destroy %small : !own.ref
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
