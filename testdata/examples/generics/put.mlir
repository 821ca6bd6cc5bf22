// Output, for any target that has the C library.

func.func @put(%character: i32) {
  %ignored = call @putchar(%character) : (i32) -> i32
  return
}

func.func private @putchar(i32) -> i32
