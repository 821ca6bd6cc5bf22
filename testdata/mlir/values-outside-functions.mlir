// clave: build -O0
%0:2 = "my.source"() : () -> (i32, i32)
#late = "an alias between operations"
"my.graph"(%0#1) ({
  %a = "my.node"(%b, %0#0) {note = #late} : (i32, i32) -> i32
  %b = "my.node"(%a) : (i32) -> i32
}, {
}, {
^empty:
}) : (i32) -> ()
arith.constant 1 : i8
