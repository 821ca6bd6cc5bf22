; clave: build --passes inline,globaldce
; A call that a wrapper cannot inline is judged again where the wrapper is inlined.
define internal i32 @leaf(i32 %x) "target-cpu"="x86-64" "target-features"="+ssse3" {
  %sum = add i32 %x, 1
  ret i32 %sum
}

define internal i32 @wrapper(i32 %x) alwaysinline "target-cpu"="x86-64" {
  %result = call i32 @leaf(i32 %x)
  ret i32 %result
}

define i32 @implies_it(i32 %x) "target-cpu"="x86-64" "target-features"="+avx2" {
  %result = call i32 @wrapper(i32 %x)
  ret i32 %result
}

define i32 @lacks_it(i32 %x) "target-cpu"="x86-64" "target-features"="+sse3" {
  %result = call i32 @wrapper(i32 %x)
  ret i32 %result
}
