; Not valid. The bitcode is from `llvm-as -disable-verify`.
define i32 @f(ptr %p) !dbg !3 {
  %early = add i32 %late, 1, !dbg !4
  %late = load i32, ptr %p, align 4, !dbg !5
  ret i32 %early
}

define i32 @sound() {
  ret i32 1
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "main.c", directory: ".")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 1, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 3, column: 12, scope: !3)
!5 = !DILocation(line: 4, column: 7, scope: !3)
