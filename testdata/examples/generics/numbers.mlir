// Numbers conform to `Ordered`.

gen.witness @Ascending : @Ordered<i32> {less = @less, show = @show}

func.func private @less(%left: i32, %right: i32) -> i1 {
  %less = arith.cmpi ult, %left, %right : i32
  return %less : i1
}

func.func private @show(%number: i32) {
  %ten = arith.constant 10 : i32
  %zero = arith.constant 48 : i32
  %is_long = arith.cmpi uge, %number, %ten : i32
  scf.if %is_long {
    %rest = arith.divui %number, %ten : i32
    func.call @show(%rest) : (i32) -> ()
  }
  %last = arith.remui %number, %ten : i32
  %digit = arith.addi %last, %zero : i32
  call @put(%digit) : (i32) -> ()
  return
}

func.func private @put(i32)
