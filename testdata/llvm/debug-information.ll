; clave: build -O0
@counter = global i32 0, !dbg !20

define i32 @records(i32 %n) !dbg !4 {
  %slot = alloca i32, !DIAssignID !9
    #dbg_assign(i1 poison, !7, !DIExpression(), !9, ptr %slot, !DIExpression(DW_OP_plus_uconst, 0), !8)
    #dbg_declare(ptr %slot, !7, !DIExpression(), !8)
    #dbg_value(!DIArgList(i32 %n, i32 %sum), !7, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !8)
    #dbg_value(!{}, !7, !11, !DILocation(line: 3, scope: !4))
    #dbg_label(!10, !8)
  %sum = add i32 %n, 1, !dbg !DILocation(line:4,column:2,scope:!4)
  ret i32 %sum, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!kinds = !{!22, !23, !24, !25, !26, !27, !28, !29}
!kinds = !{!30, !31, !32, !33, !34, !35, !36, !37, !38, !DIExpression()}
!odd\20name = !{!100}

!0 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 201112, file: !1, emissionKind: FullDebug, globals: !{!20}, nameTableKind: None)
!1 = !DIFile(filename: "a.c", directory: "/", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "records", file: !1, line: 1, type: !5, flags: DIFlagPrototyped|DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !0, keyInstructions: true)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !{null, !3})
!7 = !DILocalVariable(name: "n", arg: 1, scope: !4, type: !3)
!8 = !DILocation(line: 2, column: 1, scope: !4, atomGroup: 1, atomRank: 2)
!9 = distinct !DIAssignID()
!10 = !DILabel(scope: !4, name: "again", file: !1, line: 2, column: 1)
!11 = !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "counter", scope: !0, type: !3, isLocal: false, isDefinition: true)
!22 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !{!23}, rank: 1, dataLocation: !DIExpression())
!23 = !DISubrange(count: -1, lowerBound: -5, stride: !21)
!24 = !DIGenericSubrange(count: !21, lowerBound: 0, stride: 4)
!25 = !DIDerivedType(tag: DW_TAG_member, baseType: !3, size: !21, offset: 8, extraData: i64 3)
!26 = !DIEnumerator(name: "huge", value: 340282366920938463463374607431768211455, isUnsigned: true)
!27 = !DITemplateValueParameter(name: "p", type: !3, value: ptr getelementptr (i8, ptr @counter, i64 1))
!28 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !29)
!29 = !DINamespace(name: "space", scope: null, exportSymbols: true)
!30 = !DIModule(scope: !100, name: "module", file: !100, isDecl: true)
!31 = !DIMacroFile(file: !1, nodes: !{!DIMacro(type: DW_MACINFO_define, name: "A", value: "1")})
!32 = !DIObjCProperty(name: "p", getter: "get", attributes: 1, type: !3)
!33 = !DICommonBlock(scope: !4, declaration: !21, name: "block")
!34 = !DIStringType(name: "text", stringLength: !21, encoding: DW_ATE_ASCII)
!35 = !DIFixedPointType(name: "fixed", size: 32, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!36 = !DISubrangeType(name: "small", baseType: !3, lowerBound: i32 0, upperBound: i32 7)
!37 = !GenericDINode(tag: 3, header: "h", operands: {!1, null})
!38 = !DILexicalBlockFile(scope: !DILexicalBlock(scope: !4), discriminator: 1)
!100 = distinct !{!100, !"a;b", double 1.0, [2 x i8] c"ab", { i32 } { i32 1 }}
