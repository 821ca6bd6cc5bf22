; ModuleID = '<stdin>'
source_filename = "<stdin>"

@counter = global i32 0, !dbg !0

define i32 @records(i32 %n) !dbg !23 {
  %slot = alloca i32, align 4, !DIAssignID !32
    #dbg_assign(i1 poison, !33, !DIExpression(), !32, ptr %slot, !DIExpression(DW_OP_plus_uconst, 0), !34)
    #dbg_declare(ptr %slot, !33, !DIExpression(), !34)
    #dbg_value(!DIArgList(i32 %n, i32 %sum), !33, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !34)
    #dbg_value(!35, !33, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !36)
    #dbg_label(!37, !34)
  %sum = add i32 %n, 1, !dbg !38
  ret i32 %sum, !dbg !34
}

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!6}
!kinds = !{!7, !9, !10, !11, !12, !13, !14, !15, !16, !18, !21, !22, !26, !27, !28, !29, !30, !DIExpression()}
!odd\20name = !{!17}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "counter", scope: !2, type: !5, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 201112, file: !3, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, globals: !4, nameTableKind: None)
!3 = !DIFile(filename: "a.c", directory: "/", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!4 = !{!0}
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, elements: !8, dataLocation: !DIExpression(), rank: 1)
!8 = !{!9}
!9 = !DISubrange(count: -1, lowerBound: -5, stride: !1)
!10 = !DIGenericSubrange(count: !1, lowerBound: 0, stride: 4)
!11 = !DIDerivedType(tag: DW_TAG_member, baseType: !5, size: !1, offset: 8, extraData: i64 3)
!12 = !DIEnumerator(name: "huge", value: 340282366920938463463374607431768211455, isUnsigned: true)
!13 = !DITemplateValueParameter(name: "p", type: !5, value: ptr getelementptr (i8, ptr @counter, i64 1))
!14 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !2, entity: !15)
!15 = !DINamespace(name: "space", scope: null, exportSymbols: true)
!16 = !DIModule(scope: !17, name: "module", file: !17, isDecl: true)
!17 = distinct !{!17, !"a;b", double 1.000000e+00, [2 x i8] c"ab", { i32 } { i32 1 }}
!18 = !DIMacroFile(file: !3, nodes: !19)
!19 = !{!20}
!20 = !DIMacro(type: DW_MACINFO_define, name: "A", value: "1")
!21 = !DIObjCProperty(name: "p", getter: "get", attributes: 1, type: !5)
!22 = !DICommonBlock(scope: !23, declaration: !1, name: "block")
!23 = distinct !DISubprogram(name: "records", scope: null, file: !3, line: 1, type: !24, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !2, keyInstructions: true)
!24 = !DISubroutineType(cc: DW_CC_normal, types: !25)
!25 = !{null, !5}
!26 = !DIStringType(name: "text", stringLength: !1, encoding: DW_ATE_ASCII)
!27 = !DIFixedPointType(name: "fixed", size: 32, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!28 = !DISubrangeType(name: "small", baseType: !5, lowerBound: i32 0, upperBound: i32 7)
!29 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!3, null})
!30 = !DILexicalBlockFile(scope: !31, discriminator: 1)
!31 = !DILexicalBlock(scope: !23)
!32 = distinct !DIAssignID()
!33 = !DILocalVariable(name: "n", arg: 1, scope: !23, type: !5)
!34 = !DILocation(line: 2, column: 1, scope: !23, atomGroup: 1, atomRank: 2)
!35 = !{}
!36 = !DILocation(line: 3, scope: !23)
!37 = !DILabel(scope: !23, name: "again", file: !3, line: 2, column: 1)
!38 = !DILocation(line: 4, column: 2, scope: !23)
