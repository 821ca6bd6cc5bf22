// clave: build -O0 --emit llvm

#file = #llvm.di_file<"a.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false, emissionKind = Full>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#type = #llvm.di_subroutine_type<types = #int, #int>
#function = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "f", file = #file, line = 2, subprogramFlags = Definition, type = #type>
#x = #llvm.di_local_variable<scope = #function, name = "x", file = #file, line = 2, arg = 1, type = #int>
#count = #llvm.di_global_variable<scope = #unit, name = "count", file = #file, line = 1, type = #int, isDefined = true>

module attributes {llvm.module_asm = ["nop"]} {
  llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>]
  llvm.comdat @groups {
    llvm.comdat_selector @f largest
  }
  llvm.mlir.global @count(0 : i32) {dbg_exprs = [#llvm.di_global_variable_expression<var = #count, expr = <>>]} : i32
  llvm.func @may_throw()
  llvm.func @personality(...) -> i32
  llvm.func linkonce_odr @f(%x: i32) -> i32 comdat(@groups::@f)
      attributes {personality = @personality, target_cpu = "znver2", passthrough = [["key", "value"]]} {
    llvm.intr.dbg.value #x = %x : i32 loc("a.c":2:11)
    llvm.invoke @may_throw() to ^done unwind ^failed : () -> () loc("a.c":3:3)
  ^done:
    llvm.return %x : i32 loc("a.c":4:3)
  ^failed:
    %caught = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
    llvm.resume %caught : !llvm.struct<(ptr, i32)>
  } loc(fused<#function>["a.c":2:1])
}
