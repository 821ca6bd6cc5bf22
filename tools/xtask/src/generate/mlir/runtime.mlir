  func.func private @putchar(i32) -> i32

  memref.global "private" @table : memref<8xi32> = dense<[3, -1, 4, 1, -5, 9, 2, 6]>

  // Prints 16 letters for the digits of a number, and returns a value that an optimizer cannot know.
  func.func private @print(%number: i64) -> i32 {
    %zero = arith.constant 0 : index
    %four = arith.constant 4 : index
    %width = arith.constant 64 : index
    %mask = arith.constant 15 : i32
    %first_letter = arith.constant 97 : i32
    scf.for %position = %zero to %width step %four {
      %shift = arith.index_cast %position : index to i64
      %shifted = arith.shrui %number, %shift : i64
      %low = arith.trunci %shifted : i64 to i32
      %digit = arith.andi %low, %mask : i32
      %letter = arith.addi %digit, %first_letter : i32
      %ignored = func.call @putchar(%letter) : (i32) -> i32
    }
    %newline = arith.constant 10 : i32
    %written = func.call @putchar(%newline) : (i32) -> i32
    return %written : i32
  }
