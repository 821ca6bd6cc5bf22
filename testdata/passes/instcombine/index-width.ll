; clave: build --passes instcombine
; Indices are cut to the index width, so 0 and 2^32 give equal pointers here.
target datalayout = "e-p:64:64:64:32"
define i1 @same(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr i8, ptr %p, i64 %i
  %b = getelementptr i8, ptr %p, i64 %j
  %c = icmp eq ptr %a, %b
  ret i1 %c
}
