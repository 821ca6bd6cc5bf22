; clave: build --passes mem2reg,adce

define i32 @declare_becomes_values(i1 %which, i32 %value) !dbg !3 {
entry:
  %x = alloca i32
  %unused = alloca i32
    #dbg_declare(ptr %x, !5, !DIExpression(), !7)
    #dbg_declare(ptr %unused, !8, !DIExpression(), !7)
  store i32 %value, ptr %x, !dbg !7
  %next = add i32 %value, 4, !dbg !7
  store i32 %next, ptr %unused, !dbg !7
  br i1 %which, label %other, label %join, !dbg !7
other:
  store i32 2, ptr %x, !dbg !7
  br label %join, !dbg !7
join:
  %result = load i32, ptr %x, !dbg !7
  ret i32 %result, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "debug.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "x", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
!8 = !DILocalVariable(name: "unused", scope: !3, file: !1, line: 3, type: !6)
