// clave: check

func.func @place(%x: i32) {
  %y = arith.addi %x, %x : i32 decorated [deco.inline]
  return
}

func.func private @operands() decorated [deco.target(3 : i32)]
func.func private @both() decorated [deco.inline, deco.no_inline]
func.func private @no_function() decorated [deco.keep(@missing)]
