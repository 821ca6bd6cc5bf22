// The functions that the dialect's lowering calls, and the entry point. Every program is linked with them.

llvm.mlir.global private constant @calc.undefined("undefined\0A\00")
llvm.mlir.global private constant @calc.whole("%lld\0A\00")
llvm.mlir.global private constant @calc.fraction("%lld/%lld\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

func.func @__calc_print(%numerator: i64, %denominator: i64) {
  %undefined = llvm.mlir.addressof @calc.undefined : !llvm.ptr
  %whole = llvm.mlir.addressof @calc.whole : !llvm.ptr
  %fraction = llvm.mlir.addressof @calc.fraction : !llvm.ptr
  cf.switch %denominator : i64, [
    default: ^print(%fraction : !llvm.ptr),
    0: ^print(%undefined : !llvm.ptr),
    1: ^print(%whole : !llvm.ptr)
  ]
^print(%format: !llvm.ptr):
  %count = llvm.call @printf(%format, %numerator, %denominator) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, i64) -> i32
  return
}

// Gives the lowest terms with a positive denominator, or 0/0 if there are none in 64 bits.
func.func @__calc_reduce(%numerator: i128, %denominator: i128) -> (i64, i64) {
  %zero = arith.constant 0 : i128
  %is_undefined = arith.cmpi eq, %denominator, %zero : i128
  cf.cond_br %is_undefined, ^undefined, ^euclid(%numerator, %denominator : i128, i128)
^euclid(%dividend: i128, %divisor: i128):
  %rest = arith.remsi %dividend, %divisor : i128
  %is_done = arith.cmpi eq, %rest, %zero : i128
  cf.cond_br %is_done, ^divide, ^euclid(%divisor, %rest : i128, i128)
^divide:
  %signs = arith.xori %divisor, %denominator : i128
  %signs_differ = arith.cmpi slt, %signs, %zero : i128
  %negated = arith.subi %zero, %divisor : i128
  %common = arith.select %signs_differ, %negated, %divisor : i128
  %top = arith.divsi %numerator, %common : i128
  %bottom = arith.divsi %denominator, %common : i128
  %narrow_top = arith.trunci %top : i128 to i64
  %narrow_bottom = arith.trunci %bottom : i128 to i64
  %wide_top = arith.extsi %narrow_top : i64 to i128
  %wide_bottom = arith.extsi %narrow_bottom : i64 to i128
  %top_fits = arith.cmpi eq, %top, %wide_top : i128
  %bottom_fits = arith.cmpi eq, %bottom, %wide_bottom : i128
  %fits = arith.andi %top_fits, %bottom_fits : i1
  cf.cond_br %fits, ^reduced, ^undefined
^reduced:
  return %narrow_top, %narrow_bottom : i64, i64
^undefined:
  %nothing = arith.constant 0 : i64
  return %nothing, %nothing : i64, i64
}

func.func private @user.main() -> !calc.ratio

func.func @main() -> i32 {
  %ignored = call @user.main() : () -> !calc.ratio
  %success = arith.constant 0 : i32
  return %success : i32
}
