// clave: build -O1
func.func private @kept() { return }

func.func @f(%x: i32) -> i32 {
  %y = "my.op"(%x) : (i32) -> i32 decorated [my.note("text", 4 : i8, %x) {level = 2}, my.flag]
  return %y : i32
} decorated [my.keeps(@kept)]
