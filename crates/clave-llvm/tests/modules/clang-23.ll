; ModuleID = 'sample.cpp'
source_filename = "sample.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-conda-linux-gnu"

module asm(target_features: "+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87", target_cpu: "x86-64")
    ".globl sample_marker"

%struct.Square = type <{ %struct.Shape, float, [4 x i8] }>
%struct.Shape = type { ptr }

$_ZN6SquareC2Ev = comdat any

$_ZN5ShapeC2Ev = comdat any

$_ZNK6Square4areaEv = comdat any

$_ZTV6Square = comdat any

$_ZTI6Square = comdat any

$_ZTS6Square = comdat any

$_ZTI5Shape = comdat any

$_ZTS5Shape = comdat any

$_ZTV5Shape = comdat any

@_ZZ5totalPKciE4next = internal constant [2 x ptr] [ptr blockaddress(@_Z5totalPKci, %10), ptr blockaddress(@_Z5totalPKci, %39)], align 16, !dbg !0
@_ZTIi = external constant ptr
@_ZTV6Square = linkonce_odr dso_local constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr @_ZTI6Square, ptr @_ZNK6Square4areaEv] }, comdat, align 8, !dbg !13
@_ZTI6Square = linkonce_odr dso_local constant { ptr, ptr, ptr } { ptr getelementptr inbounds (ptr, ptr @_ZTVN10__cxxabiv120__si_class_type_infoE, i64 2), ptr @_ZTS6Square, ptr @_ZTI5Shape }, comdat, align 8
@_ZTVN10__cxxabiv120__si_class_type_infoE = external global [0 x ptr]
@_ZTS6Square = linkonce_odr dso_local constant [8 x i8] c"6Square\00", comdat, align 1
@_ZTI5Shape = linkonce_odr dso_local constant { ptr, ptr } { ptr getelementptr inbounds (ptr, ptr @_ZTVN10__cxxabiv117__class_type_infoE, i64 2), ptr @_ZTS5Shape }, comdat, align 8
@_ZTVN10__cxxabiv117__class_type_infoE = external global [0 x ptr]
@_ZTS5Shape = linkonce_odr dso_local constant [7 x i8] c"5Shape\00", comdat, align 1
@_ZTV5Shape = linkonce_odr dso_local constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr @_ZTI5Shape, ptr @__cxa_pure_virtual] }, comdat, align 8, !dbg !39

; Function Attrs: mustprogress uwtable
define dso_local noundef x86_fp80 @_Z5totalPKci(ptr noundef %0, i32 noundef %1) #0 personality ptr @__gxx_personality_v0 !dbg !2 {
  %3 = alloca ptr, align 8
  %4 = alloca i32, align 4
  %5 = alloca x86_fp80, align 16
  %6 = alloca %struct.Square, align 8
  %7 = alloca ptr, align 8
  %8 = alloca i32, align 4
  %9 = alloca i32, align 4
  store ptr %0, ptr %3, align 8, !tbaa !64
    #dbg_declare(ptr %3, !43, !DIExpression(), !67)
  store i32 %1, ptr %4, align 4, !tbaa !68
    #dbg_declare(ptr %4, !44, !DIExpression(), !69)
    #dbg_declare(ptr %5, !45, !DIExpression(), !70)
  store x86_fp80 +inf, ptr %5, align 16, !dbg !71, !tbaa !72
  br label %10, !dbg !74

10:                                               ; preds = %2, %41
    #dbg_label(!46, !75)
  call void @llvm.lifetime.start.p0(ptr %6) #9, !dbg !76
  call void @llvm.memset.p0.i64(ptr align 8 %6, i8 0, i64 16, i1 false), !dbg !76
  call void @_ZN6SquareC2Ev(ptr noundef nonnull align 8 dereferenceable(12) %6) #9, !dbg !76
  %11 = invoke noundef float @_Z7measureRK5Shape(ptr noundef nonnull align 8 dereferenceable(8) %6)
          to label %12 unwind label %18, !dbg !78

12:                                               ; preds = %10
  %13 = fpext float %11 to x86_fp80, !dbg !78
  %14 = load ptr, ptr %3, align 8, !dbg !79, !tbaa !64
  %15 = call i64 @strlen(ptr noundef %14) #10, !dbg !80
  %16 = uitofp i64 %15 to x86_fp80, !dbg !80
  %17 = call x86_fp80 @llvm.fmuladd.f80(x86_fp80 1.100000e+00, x86_fp80 %13, x86_fp80 %16), !dbg !81
  store x86_fp80 %17, ptr %5, align 16, !dbg !82, !tbaa !72
  call void @llvm.lifetime.end.p0(ptr %6) #9, !dbg !83
  br label %32, !dbg !84

18:                                               ; preds = %10
  %19 = landingpad { ptr, i32 }
          cleanup
          catch ptr @_ZTIi, !dbg !85
  %20 = extractvalue { ptr, i32 } %19, 0, !dbg !85
  store ptr %20, ptr %7, align 8, !dbg !85
  %21 = extractvalue { ptr, i32 } %19, 1, !dbg !85
  store i32 %21, ptr %8, align 4, !dbg !85
  call void @llvm.lifetime.end.p0(ptr %6) #9, !dbg !83
  br label %22, !dbg !83

22:                                               ; preds = %18
  %23 = load i32, ptr %8, align 4, !dbg !84
  %24 = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi) #9, !dbg !84
  %25 = icmp eq i32 %23, %24, !dbg !84
  br i1 %25, label %26, label %43, !dbg !84

26:                                               ; preds = %22
    #dbg_declare(ptr %9, !47, !DIExpression(), !86)
  %27 = load ptr, ptr %7, align 8, !dbg !84
  %28 = call ptr @__cxa_begin_catch(ptr %27) #9, !dbg !84
  %29 = load i32, ptr %28, align 4, !dbg !87, !tbaa !68
  store i32 %29, ptr %9, align 4, !dbg !88, !tbaa !68
  %30 = load i32, ptr %9, align 4, !dbg !89, !tbaa !68
  %31 = sitofp i32 %30 to x86_fp80, !dbg !91
  store x86_fp80 %31, ptr %5, align 16, !dbg !92, !tbaa !72
  call void @__cxa_end_catch() #9, !dbg !93
  br label %32, !dbg !93

32:                                               ; preds = %26, %12
  %33 = load i32, ptr %4, align 4, !dbg !94, !tbaa !68
  %34 = add nsw i32 %33, -1, !dbg !95
  store i32 %34, ptr %4, align 4, !dbg !96, !tbaa !68
  %35 = icmp sle i32 %34, 0, !dbg !97
  %36 = zext i1 %35 to i64, !dbg !98
  %37 = getelementptr inbounds nuw [2 x ptr], ptr @_ZZ5totalPKciE4next, i64 0, i64 %36, !dbg !98
  %38 = load ptr, ptr %37, align 8, !dbg !98, !tbaa !99
  br label %41, !dbg !100

39:                                               ; preds = %41
    #dbg_label(!48, !101)
  %40 = load x86_fp80, ptr %5, align 16, !dbg !102, !tbaa !72
  ret x86_fp80 %40, !dbg !103

41:                                               ; preds = %32
  %42 = phi ptr [ %38, %32 ]
  indirectbr ptr %42, [label %10, label %39]

43:                                               ; preds = %22
  %44 = load ptr, ptr %7, align 8, !dbg !84
  %45 = load i32, ptr %8, align 4, !dbg !84
  %46 = insertvalue { ptr, i32 } poison, ptr %44, 0, !dbg !84
  %47 = insertvalue { ptr, i32 } %46, i32 %45, 1, !dbg !84
  resume { ptr, i32 } %47, !dbg !84
}

declare !dbg !104 noundef float @_Z7measureRK5Shape(ptr noundef nonnull align 8 dereferenceable(8)) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #3

; Function Attrs: inlinehint mustprogress nounwind uwtable
define linkonce_odr dso_local void @_ZN6SquareC2Ev(ptr noundef nonnull align 8 dereferenceable(12) %0) unnamed_addr #4 comdat align 2 !dbg !108 {
  %2 = alloca ptr, align 8
  store ptr %0, ptr %2, align 8, !tbaa !116
    #dbg_declare(ptr %2, !114, !DIExpression(), !118)
  %3 = load ptr, ptr %2, align 8
  call void @_ZN5ShapeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %3) #9, !dbg !119
  store ptr getelementptr inbounds inrange(-16, 8) ({ [3 x ptr] }, ptr @_ZTV6Square, i32 0, i32 0, i32 2), ptr %3, align 8, !dbg !119, !tbaa !120
  %4 = getelementptr inbounds nuw %struct.Square, ptr %3, i32 0, i32 1, !dbg !122
  store float 1.100000e+00, ptr %4, align 8, !dbg !123, !tbaa !124
  ret void, !dbg !128
}

declare i32 @__gxx_personality_v0(...)

; Function Attrs: nounwind willreturn memory(read)
declare !dbg !129 i64 @strlen(ptr noundef) #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare x86_fp80 @llvm.fmuladd.f80(x86_fp80, x86_fp80, x86_fp80) #6

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

; Function Attrs: nounwind memory(none)
declare i32 @llvm.eh.typeid.for.p0(ptr) #7

declare ptr @__cxa_begin_catch(ptr)

declare void @__cxa_end_catch()

; Function Attrs: inlinehint mustprogress nounwind uwtable
define linkonce_odr dso_local void @_ZN5ShapeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %0) unnamed_addr #4 comdat align 2 !dbg !133 {
  %2 = alloca ptr, align 8
  store ptr %0, ptr %2, align 8, !tbaa !141
    #dbg_declare(ptr %2, !139, !DIExpression(), !143)
  %3 = load ptr, ptr %2, align 8
  store ptr getelementptr inbounds inrange(-16, 8) ({ [3 x ptr] }, ptr @_ZTV5Shape, i32 0, i32 0, i32 2), ptr %3, align 8, !dbg !144, !tbaa !120
  ret void, !dbg !145
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local noundef float @_ZNK6Square4areaEv(ptr noundef nonnull align 8 dereferenceable(12) %0) unnamed_addr #8 comdat align 2 !dbg !146 {
  %2 = alloca ptr, align 8
  store ptr %0, ptr %2, align 8, !tbaa !116
    #dbg_declare(ptr %2, !148, !DIExpression(), !150)
  %3 = load ptr, ptr %2, align 8
  %4 = getelementptr inbounds nuw %struct.Square, ptr %3, i32 0, i32 1, !dbg !151
  %5 = load float, ptr %4, align 8, !dbg !151, !tbaa !124
  %6 = getelementptr inbounds nuw %struct.Square, ptr %3, i32 0, i32 1, !dbg !152
  %7 = load float, ptr %6, align 8, !dbg !152, !tbaa !124
  %8 = fmul float %5, %7, !dbg !153
  ret float %8, !dbg !154
}

declare void @__cxa_pure_virtual() unnamed_addr

attributes #0 = { mustprogress uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #4 = { inlinehint mustprogress nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nounwind willreturn memory(read) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nounwind memory(none) }
attributes #8 = { mustprogress nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { nounwind }
attributes #10 = { nounwind willreturn memory(read) }

!llvm.dbg.cu = !{!11}
!llvm.module.flags = !{!53, !54, !55, !56, !57}
!llvm.ident = !{!58}
!llvm.errno.tbaa = !{!59}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "next", scope: !2, file: !3, line: 9, type: !49, isLocal: true, isDefinition: true)
!2 = distinct !DISubprogram(name: "total", linkageName: "_Z5totalPKci", scope: !3, file: !3, line: 8, type: !4, scopeLine: 8, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, retainedNodes: !42, keyInstructions: true)
!3 = !DIFile(filename: "sample.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "49e74b53ca99ffa1ef666567e6a81383")
!4 = !DISubroutineType(types: !5)
!5 = !{!6, !7, !10}
!6 = !DIBasicType(name: "long double", size: 128, encoding: DW_ATE_float)
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !8, size: 64)
!8 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !9)
!9 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!11 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, producer: "clang version 23.1.3 (https://github.com/conda-forge/clangdev-feedstock 846d5eb2556c29463558d2bae20a3ef40192f71e)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, globals: !12, splitDebugInlining: false, nameTableKind: None)
!12 = !{!13, !39}
!13 = !DIGlobalVariableExpression(var: !14, expr: !DIExpression())
!14 = distinct !DIGlobalVariable(name: "__clang_vtable", linkageName: "_ZTV6Square", scope: !11, file: !3, type: !15, isLocal: false, isDefinition: true, declaration: !16, align: 64)
!15 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!16 = !DIDerivedType(tag: DW_TAG_variable, name: "__clang_vtable", scope: !17, file: !3, baseType: !15, flags: DIFlagPrivate | DIFlagArtificial | DIFlagStaticMember)
!17 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Square", file: !3, line: 6, size: 128, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !18, vtableHolder: !20, identifier: "_ZTS6Square")
!18 = !{!19, !33, !34}
!19 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !17, baseType: !20, extraData: i32 0)
!20 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Shape", file: !3, line: 5, size: 64, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !21, vtableHolder: !20, identifier: "_ZTS5Shape")
!21 = !{!22, !27}
!22 = !DIDerivedType(tag: DW_TAG_member, name: "_vptr$Shape", scope: !3, file: !3, baseType: !23, size: 64, flags: DIFlagArtificial)
!23 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !24, size: 64)
!24 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "__vtbl_ptr_type", baseType: !25, size: 64)
!25 = !DISubroutineType(types: !26)
!26 = !{!10}
!27 = !DISubprogram(name: "area", linkageName: "_ZNK5Shape4areaEv", scope: !20, file: !3, line: 5, type: !28, scopeLine: 5, containingType: !20, virtualIndex: 0, flags: DIFlagPrototyped, spFlags: DISPFlagPureVirtual | DISPFlagOptimized)
!28 = !DISubroutineType(types: !29)
!29 = !{!30, !31}
!30 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!31 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !32, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!32 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !20)
!33 = !DIDerivedType(tag: DW_TAG_member, name: "side", scope: !17, file: !3, line: 6, baseType: !30, size: 32, offset: 64)
!34 = !DISubprogram(name: "area", linkageName: "_ZNK6Square4areaEv", scope: !17, file: !3, line: 6, type: !35, scopeLine: 6, containingType: !17, virtualIndex: 0, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!35 = !DISubroutineType(types: !36)
!36 = !{!30, !37}
!37 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !38, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!38 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !17)
!39 = !DIGlobalVariableExpression(var: !40, expr: !DIExpression())
!40 = distinct !DIGlobalVariable(name: "__clang_vtable", linkageName: "_ZTV5Shape", scope: !11, file: !3, type: !15, isLocal: false, isDefinition: true, declaration: !41, align: 64)
!41 = !DIDerivedType(tag: DW_TAG_variable, name: "__clang_vtable", scope: !20, file: !3, baseType: !15, flags: DIFlagPrivate | DIFlagArtificial | DIFlagStaticMember)
!42 = !{!43, !44, !0, !45, !46, !47, !48}
!43 = !DILocalVariable(name: "name", arg: 1, scope: !2, file: !3, line: 8, type: !7)
!44 = !DILocalVariable(name: "count", arg: 2, scope: !2, file: !3, line: 8, type: !10)
!45 = !DILocalVariable(name: "sum", scope: !2, file: !3, line: 10, type: !6)
!46 = !DILabel(scope: !2, name: "again", file: !3, line: 11, column: 1)
!47 = !DILocalVariable(name: "code", scope: !2, file: !3, line: 12, type: !10)
!48 = !DILabel(scope: !2, name: "done", file: !3, line: 14, column: 1)
!49 = !DICompositeType(tag: DW_TAG_array_type, baseType: !50, size: 128, elements: !51)
!50 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !15)
!51 = !{!52}
!52 = !DISubrange(count: 2)
!53 = !{i32 7, !"Dwarf Version", i32 5}
!54 = !{i32 2, !"Debug Info Version", i32 3}
!55 = !{i32 8, !"PIC Level", i32 2}
!56 = !{i32 7, !"PIE Level", i32 2}
!57 = !{i32 7, !"uwtable", i32 2}
!58 = !{!"clang version 23.1.3 (https://github.com/conda-forge/clangdev-feedstock 846d5eb2556c29463558d2bae20a3ef40192f71e)"}
!59 = !{!60, !61, i64 0}
!60 = !{!"__libc_errno", !61, i64 0}
!61 = !{!"int", !62, i64 0}
!62 = !{!"omnipotent char", !63, i64 0}
!63 = !{!"Simple C++ TBAA"}
!64 = !{!65, !65, i64 0}
!65 = !{!"p1 omnipotent char", !66, i64 0}
!66 = !{!"any pointer", !62, i64 0}
!67 = !DILocation(line: 8, column: 31, scope: !2)
!68 = !{!61, !61, i64 0}
!69 = !DILocation(line: 8, column: 41, scope: !2)
!70 = !DILocation(line: 10, column: 15, scope: !2)
!71 = !DILocation(line: 10, column: 15, scope: !2, atomGroup: 1, atomRank: 1)
!72 = !{!73, !73, i64 0}
!73 = !{!"long double", !62, i64 0}
!74 = !DILocation(line: 10, column: 3, scope: !2)
!75 = !DILocation(line: 11, column: 1, scope: !2)
!76 = !DILocation(line: 12, column: 30, scope: !77)
!77 = distinct !DILexicalBlock(scope: !2, file: !3, line: 12, column: 7)
!78 = !DILocation(line: 12, column: 22, scope: !77)
!79 = !DILocation(line: 12, column: 49, scope: !77)
!80 = !DILocation(line: 12, column: 42, scope: !77)
!81 = !DILocation(line: 12, column: 40, scope: !77, atomGroup: 2, atomRank: 2)
!82 = !DILocation(line: 12, column: 13, scope: !77, atomGroup: 2, atomRank: 1)
!83 = !DILocation(line: 12, column: 9, scope: !77)
!84 = !DILocation(line: 12, column: 56, scope: !77)
!85 = !DILocation(line: 16, column: 1, scope: !77)
!86 = !DILocation(line: 12, column: 69, scope: !2)
!87 = !DILocation(line: 12, column: 56, scope: !77, atomGroup: 3, atomRank: 2)
!88 = !DILocation(line: 12, column: 56, scope: !77, atomGroup: 3, atomRank: 1)
!89 = !DILocation(line: 12, column: 83, scope: !90, atomGroup: 4, atomRank: 3)
!90 = distinct !DILexicalBlock(scope: !2, file: !3, line: 12, column: 75)
!91 = !DILocation(line: 12, column: 83, scope: !90, atomGroup: 4, atomRank: 2)
!92 = !DILocation(line: 12, column: 81, scope: !90, atomGroup: 4, atomRank: 1)
!93 = !DILocation(line: 12, column: 89, scope: !90)
!94 = !DILocation(line: 13, column: 14, scope: !2)
!95 = !DILocation(line: 13, column: 14, scope: !2, atomGroup: 6, atomRank: 2)
!96 = !DILocation(line: 13, column: 14, scope: !2, atomGroup: 6, atomRank: 1)
!97 = !DILocation(line: 13, column: 22, scope: !2)
!98 = !DILocation(line: 13, column: 9, scope: !2)
!99 = !{!66, !66, i64 0}
!100 = !DILocation(line: 13, column: 3, scope: !2, atomGroup: 5, atomRank: 1)
!101 = !DILocation(line: 14, column: 1, scope: !2)
!102 = !DILocation(line: 15, column: 10, scope: !2, atomGroup: 7, atomRank: 2)
!103 = !DILocation(line: 15, column: 3, scope: !2, atomGroup: 7, atomRank: 1)
!104 = !DISubprogram(name: "measure", linkageName: "_Z7measureRK5Shape", scope: !3, file: !3, line: 7, type: !105, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!105 = !DISubroutineType(types: !106)
!106 = !{!30, !107}
!107 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !32, size: 64)
!108 = distinct !DISubprogram(name: "Square", linkageName: "_ZN6SquareC2Ev", scope: !17, file: !3, line: 6, type: !109, scopeLine: 6, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, declaration: !112, retainedNodes: !113, keyInstructions: true)
!109 = !DISubroutineType(types: !110)
!110 = !{null, !111}
!111 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !17, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!112 = !DISubprogram(name: "Square", linkageName: "_ZN6SquareC4Ev", scope: !17, type: !109, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!113 = !{!114}
!114 = !DILocalVariable(name: "this", arg: 1, scope: !108, type: !115, flags: DIFlagArtificial | DIFlagObjectPointer)
!115 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !17, size: 64)
!116 = !{!117, !117, i64 0}
!117 = !{!"p1 _ZTS6Square", !66, i64 0}
!118 = !DILocation(line: 0, scope: !108)
!119 = !DILocation(line: 6, column: 8, scope: !108)
!120 = !{!121, !121, i64 0}
!121 = !{!"vtable pointer", !63, i64 0}
!122 = !DILocation(line: 6, column: 31, scope: !108)
!123 = !DILocation(line: 6, column: 31, scope: !108, atomGroup: 1, atomRank: 1)
!124 = !{!125, !127, i64 8}
!125 = !{!"_ZTS6Square", !126, i64 0, !127, i64 8}
!126 = !{!"_ZTS5Shape"}
!127 = !{!"float", !62, i64 0}
!128 = !DILocation(line: 6, column: 8, scope: !108, atomGroup: 2, atomRank: 1)
!129 = !DISubprogram(name: "strlen", scope: !3, file: !3, line: 4, type: !130, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!130 = !DISubroutineType(types: !131)
!131 = !{!132, !7}
!132 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!133 = distinct !DISubprogram(name: "Shape", linkageName: "_ZN5ShapeC2Ev", scope: !20, file: !3, line: 5, type: !134, scopeLine: 5, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, declaration: !137, retainedNodes: !138, keyInstructions: true)
!134 = !DISubroutineType(types: !135)
!135 = !{null, !136}
!136 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !20, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!137 = !DISubprogram(name: "Shape", linkageName: "_ZN5ShapeC4Ev", scope: !20, type: !134, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!138 = !{!139}
!139 = !DILocalVariable(name: "this", arg: 1, scope: !133, type: !140, flags: DIFlagArtificial | DIFlagObjectPointer)
!140 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !20, size: 64)
!141 = !{!142, !142, i64 0}
!142 = !{!"p1 _ZTS5Shape", !66, i64 0}
!143 = !DILocation(line: 0, scope: !133)
!144 = !DILocation(line: 5, column: 8, scope: !133)
!145 = !DILocation(line: 5, column: 8, scope: !133, atomGroup: 1, atomRank: 1)
!146 = distinct !DISubprogram(name: "area", linkageName: "_ZNK6Square4areaEv", scope: !17, file: !3, line: 6, type: !35, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, declaration: !34, retainedNodes: !147, keyInstructions: true)
!147 = !{!148}
!148 = !DILocalVariable(name: "this", arg: 1, scope: !146, type: !149, flags: DIFlagArtificial | DIFlagObjectPointer)
!149 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !38, size: 64)
!150 = !DILocation(line: 0, scope: !146)
!151 = !DILocation(line: 6, column: 81, scope: !146)
!152 = !DILocation(line: 6, column: 88, scope: !146)
!153 = !DILocation(line: 6, column: 86, scope: !146, atomGroup: 1, atomRank: 2)
!154 = !DILocation(line: 6, column: 74, scope: !146, atomGroup: 1, atomRank: 1)
