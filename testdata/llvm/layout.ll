; clave: build -O0
/* define void @commented() { */ %t=type{i8}@g=global %t{i8 1}!0=! { ! 1 , ; a "quote and a } brace
!"x" } declare void@f(ptr)define{i8}@h(){call void@f(ptr@g)/* } ; */ br label%b ; blockaddress(@h, %gone)
b:ret{i8}{i8 2},!note!0}!1=distinct!{}attributes#0={nounwind}define void@"a}b"()#0{ret void}
