// Reports each prime below a limit to the host, and returns how many there are.

func.func private @report(i32)

func.func @primes(%limit: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %count = scf.for %number = %two to %limit step %one iter_args(%found = %zero) -> (i32) : i32 {
    %is_prime = func.call @is_prime(%number) : (i32) -> i1
    scf.if %is_prime {
      func.call @report(%number) : (i32) -> ()
    }
    %more = arith.extui %is_prime : i1 to i32
    %total = arith.addi %found, %more : i32
    scf.yield %total : i32
  }
  return %count : i32
}

func.func private @is_prime(%number: i32) -> i1 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %true = arith.constant true
  %is_prime = scf.for %divisor = %two to %number step %one iter_args(%so_far = %true) -> (i1) : i32 {
    %remainder = arith.remui %number, %divisor : i32
    %has_remainder = arith.cmpi ne, %remainder, %zero : i32
    %still = arith.andi %so_far, %has_remainder : i1
    scf.yield %still : i1
  }
  return %is_prime : i1
}
