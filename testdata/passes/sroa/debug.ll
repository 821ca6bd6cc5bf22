; clave: build --passes sroa

define i32 @pair(i32 %a, i32 %b) !dbg !3 {
  %pair = alloca { i32, i32 }
    #dbg_declare(ptr %pair, !5, !DIExpression(), !7)
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 %a, ptr %pair, !dbg !7
  store i32 %b, ptr %second, !dbg !7
  %x = load i32, ptr %second, !dbg !7
  ret i32 %x, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "pair.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "pair", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "pair", scope: !3, file: !1, line: 2, type: !6)
!6 = !DICompositeType(tag: DW_TAG_structure_type, name: "pair", size: 64)
!7 = !DILocation(line: 2, scope: !3)
