// clave: build -O0 --emit llvm
// clang describes a string literal as a variable with no name.
#file = #llvm.di_file<"hello.c" in "">
#char = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "char", sizeInBits = 8, encoding = DW_ATE_signed_char>
#member = #llvm.di_derived_type<tag = DW_TAG_variable, name = "shared", baseType = #char>
#class = #llvm.di_composite_type<tag = DW_TAG_class_type, name = "Text", elements = #member>
#variable = #llvm.di_global_variable<file = #file, line = 1, type = #class, isLocalToUnit = true, isDefined = true>
llvm.mlir.global constant @text("hi\00") {dbg_exprs = [#llvm.di_global_variable_expression<var = #variable, expr = <>>]}
