; Three functions that share a structure. Its member points to one that is private to the file.
define void @first() !dbg !10 {
  ret void, !dbg !DILocation(line: 2, scope: !10)
}

define void @second() !dbg !11 {
  ret void, !dbg !DILocation(line: 3, scope: !11)
}

define void @third() !dbg !12 {
  ret void, !dbg !DILocation(line: 4, scope: !12)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "types.cpp", directory: "", checksumkind: CSK_MD5, checksum: "00112233445566778899aabbccddeeff")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Shared", file: !1, line: 1, size: 64, elements: !{!4}, identifier: "_ZTS6Shared")
!4 = !DIDerivedType(tag: DW_TAG_member, name: "hidden", scope: !3, baseType: !5, size: 64)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !6, size: 64)
!6 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Private", file: !1, line: 1, size: 8, elements: !{})
!7 = !DISubroutineType(types: !{!3})
!10 = distinct !DISubprogram(name: "first", file: !1, line: 2, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!11 = distinct !DISubprogram(name: "second", file: !1, line: 3, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!12 = distinct !DISubprogram(name: "third", file: !1, line: 4, type: !7, spFlags: DISPFlagDefinition, unit: !0)
