// Letters conform to `Ordered`, whatever their case.

gen.witness @Alphabetical : @Ordered<i8> {less = @less, show = @show}

func.func private @less(%left: i8, %right: i8) -> i1 {
  %case = arith.constant 32 : i8
  %first = arith.ori %left, %case : i8
  %second = arith.ori %right, %case : i8
  %less = arith.cmpi ult, %first, %second : i8
  return %less : i1
}

func.func private @show(%letter: i8) {
  %code = arith.extui %letter : i8 to i32
  call @put(%code) : (i32) -> ()
  return
}

func.func private @put(i32)
