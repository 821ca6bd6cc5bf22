; clave: build --passes always-inline,globaldce
declare void @observe(i32)

define internal i32 @magnitude(i32 %x) alwaysinline {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %flip, label %keep
flip:
  %flipped = sub i32 0, %x
  ret i32 %flipped
keep:
  ret i32 %x
}

define available_externally i32 @distance(i32 %a, i32 %b) alwaysinline {
  %difference = sub i32 %a, %b
  %result = call i32 @magnitude(i32 %difference)
  ret i32 %result
}

define i32 @nested(i32 %a) {
  %result = call i32 @distance(i32 %a, i32 3)
  ret i32 %result
}

define internal void @ping() alwaysinline {
  call void @observe(i32 1)
  call void @pong()
  ret void
}

define internal void @pong() alwaysinline {
  call void @observe(i32 2)
  call void @ping()
  ret void
}

define void @a_cycle_is_entered_once() {
  call void @ping()
  ret void
}
