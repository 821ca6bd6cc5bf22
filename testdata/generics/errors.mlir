// clave: check --link

!T = !gen.parameter<T>

gen.interface @Shown<T> {show}
gen.witness @Empty : @Shown<i32> {}
gen.witness @Floats : @Shown<f32> {show = @show_float}
gen.witness @Lying : @Shown<i8> {show = @show_float}
func.func private @show_float(f32)

gen.func @show<T, W: @Shown<T>>(%x: !T) {
  gen.call W[show](%x) : (!T) -> ()
  func.return
}

gen.func @typo<T, W: @Shown<T>>(%x: !T) {
  gen.call W[shov](%x) : (!T) -> ()
  func.return
}

func.func @lacking(%x: i32) {
  gen.call @show<i32, @Empty>(%x) : (i32) -> ()
  return
}

func.func @other_interface(%x: i32) {
  gen.call @show<i32, @Floats>(%x) : (i32) -> ()
  return
}

func.func @too_few(%x: i32) {
  gen.call @show<i32>(%x) : (i32) -> ()
  return
}

func.func @undefined(%x: i32) {
  gen.call @missing<i32>(%x) : (i32) -> ()
  return
}

func.func @wrong_inside(%x: i8, %y: f32) {
  gen.call @show<i8, @Lying>(%x) : (i8) -> ()
  gen.call @typo<f32, @Floats>(%y) : (f32) -> ()
  return
}
