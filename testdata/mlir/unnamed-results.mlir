// clave: build -O0
arith.constant 1 : i8 arith.constant 2 : i8
"func.func"() <{function_type = () -> (), sym_name = "f", unlisted}> ({ "func.return"() : () -> () }) : () -> ()
"func.func"() ({ "func.return"() : () -> () }) {function_type = () -> (), sym_name = "name_comes_last"} : () -> ()
