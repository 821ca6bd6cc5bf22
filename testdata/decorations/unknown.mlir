// clave: build -O2

func.func private @callee(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  %square = arith.muli %x, %x : i32 decorated [mine.about(%same, 2 : i32, "text", @mentioned) {note = 1 : i8}]
  %dead = arith.subi %x, %square : i32 decorated [mine.about(@forgotten)]
  return %square : i32
}

func.func private @mentioned()
func.func private @forgotten()

func.func @main(%y: i32) -> i32 {
  %result = call @callee(%y) : (i32) -> i32
  return %result : i32
} decorated [mine.flag]
