; clave: check

target tripel = "x86_64-unknown-linux-gnu"

@greeting = private unamed_addr constant [2 x i8] c"hi"

declare void @attribute(i32 noundf)

define internl void @linkage() {
  ret void
}

define i32 @flag() {
  %sum = add nws i32 1, 2
  ret i32 %sum
}
