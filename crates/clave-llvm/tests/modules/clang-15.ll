; ModuleID = 'sample.cpp'
source_filename = "sample.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

module asm ".globl sample_marker"

%struct.Square = type <{ %struct.Shape, float, [4 x i8] }>
%struct.Shape = type { ptr }

$_ZN6SquareC2Ev = comdat any

$_ZN5ShapeC2Ev = comdat any

$_ZNK6Square4areaEv = comdat any

$_ZTV6Square = comdat any

$_ZTS6Square = comdat any

$_ZTS5Shape = comdat any

$_ZTI5Shape = comdat any

$_ZTI6Square = comdat any

$_ZTV5Shape = comdat any

@_ZZ5totalPKciE4next = internal constant [2 x ptr] [ptr blockaddress(@_Z5totalPKci, %10), ptr blockaddress(@_Z5totalPKci, %39)], align 16, !dbg !0
@_ZTIi = external constant ptr
@_ZTV6Square = linkonce_odr dso_local unnamed_addr constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr @_ZTI6Square, ptr @_ZNK6Square4areaEv] }, comdat, align 8
@_ZTVN10__cxxabiv120__si_class_type_infoE = external global ptr
@_ZTS6Square = linkonce_odr dso_local constant [8 x i8] c"6Square\00", comdat, align 1
@_ZTVN10__cxxabiv117__class_type_infoE = external global ptr
@_ZTS5Shape = linkonce_odr dso_local constant [7 x i8] c"5Shape\00", comdat, align 1
@_ZTI5Shape = linkonce_odr dso_local constant { ptr, ptr } { ptr getelementptr inbounds (ptr, ptr @_ZTVN10__cxxabiv117__class_type_infoE, i64 2), ptr @_ZTS5Shape }, comdat, align 8
@_ZTI6Square = linkonce_odr dso_local constant { ptr, ptr, ptr } { ptr getelementptr inbounds (ptr, ptr @_ZTVN10__cxxabiv120__si_class_type_infoE, i64 2), ptr @_ZTS6Square, ptr @_ZTI5Shape }, comdat, align 8
@_ZTV5Shape = linkonce_odr dso_local unnamed_addr constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr @_ZTI5Shape, ptr @__cxa_pure_virtual] }, comdat, align 8

; Function Attrs: mustprogress uwtable
define dso_local noundef x86_fp80 @_Z5totalPKci(ptr noundef %0, i32 noundef %1) #0 personality ptr @__gxx_personality_v0 !dbg !2 {
  %3 = alloca ptr, align 8
  %4 = alloca i32, align 4
  %5 = alloca x86_fp80, align 16
  %6 = alloca %struct.Square, align 8
  %7 = alloca ptr, align 8
  %8 = alloca i32, align 4
  %9 = alloca i32, align 4
  store ptr %0, ptr %3, align 8, !tbaa !55
  call void @llvm.dbg.declare(metadata ptr %3, metadata !37, metadata !DIExpression()), !dbg !59
  store i32 %1, ptr %4, align 4, !tbaa !60
  call void @llvm.dbg.declare(metadata ptr %4, metadata !38, metadata !DIExpression()), !dbg !62
  call void @llvm.dbg.declare(metadata ptr %5, metadata !39, metadata !DIExpression()), !dbg !63
  store x86_fp80 0xK7FFF8000000000000000, ptr %5, align 16, !dbg !63, !tbaa !64
  br label %10, !dbg !66

10:                                               ; preds = %2, %41
  call void @llvm.dbg.label(metadata !41), !dbg !67
  call void @llvm.lifetime.start.p0(i64 16, ptr %6) #9, !dbg !68
  call void @llvm.memset.p0.i64(ptr align 8 %6, i8 0, i64 16, i1 false), !dbg !68
  call void @_ZN6SquareC2Ev(ptr noundef nonnull align 8 dereferenceable(12) %6) #9, !dbg !68
  %11 = invoke noundef float @_Z7measureRK5Shape(ptr noundef nonnull align 8 dereferenceable(8) %6)
          to label %12 unwind label %18, !dbg !70

12:                                               ; preds = %10
  %13 = fpext float %11 to x86_fp80, !dbg !70
  %14 = load ptr, ptr %3, align 8, !dbg !71, !tbaa !55
  %15 = call i64 @strlen(ptr noundef %14) #10, !dbg !72
  %16 = uitofp i64 %15 to x86_fp80, !dbg !72
  %17 = call x86_fp80 @llvm.fmuladd.f80(x86_fp80 0xK3FFF8CCCCCCCCCCCCCCD, x86_fp80 %13, x86_fp80 %16), !dbg !73
  store x86_fp80 %17, ptr %5, align 16, !dbg !74, !tbaa !64
  call void @llvm.lifetime.end.p0(i64 16, ptr %6) #9, !dbg !75
  br label %32, !dbg !76

18:                                               ; preds = %10
  %19 = landingpad { ptr, i32 }
          cleanup
          catch ptr @_ZTIi, !dbg !77
  %20 = extractvalue { ptr, i32 } %19, 0, !dbg !77
  store ptr %20, ptr %7, align 8, !dbg !77
  %21 = extractvalue { ptr, i32 } %19, 1, !dbg !77
  store i32 %21, ptr %8, align 4, !dbg !77
  call void @llvm.lifetime.end.p0(i64 16, ptr %6) #9, !dbg !75
  br label %22, !dbg !75

22:                                               ; preds = %18
  %23 = load i32, ptr %8, align 4, !dbg !76
  %24 = call i32 @llvm.eh.typeid.for(ptr @_ZTIi) #9, !dbg !76
  %25 = icmp eq i32 %23, %24, !dbg !76
  br i1 %25, label %26, label %43, !dbg !76

26:                                               ; preds = %22
  call void @llvm.dbg.declare(metadata ptr %9, metadata !40, metadata !DIExpression()), !dbg !78
  %27 = load ptr, ptr %7, align 8, !dbg !76
  %28 = call ptr @__cxa_begin_catch(ptr %27) #9, !dbg !76
  %29 = load i32, ptr %28, align 4, !dbg !76, !tbaa !60
  store i32 %29, ptr %9, align 4, !dbg !76, !tbaa !60
  %30 = load i32, ptr %9, align 4, !dbg !79, !tbaa !60
  %31 = sitofp i32 %30 to x86_fp80, !dbg !79
  store x86_fp80 %31, ptr %5, align 16, !dbg !81, !tbaa !64
  call void @__cxa_end_catch() #9, !dbg !82
  br label %32, !dbg !82

32:                                               ; preds = %26, %12
  %33 = load i32, ptr %4, align 4, !dbg !83, !tbaa !60
  %34 = add nsw i32 %33, -1, !dbg !83
  store i32 %34, ptr %4, align 4, !dbg !83, !tbaa !60
  %35 = icmp sle i32 %34, 0, !dbg !84
  %36 = zext i1 %35 to i64, !dbg !85
  %37 = getelementptr inbounds [2 x ptr], ptr @_ZZ5totalPKciE4next, i64 0, i64 %36, !dbg !85
  %38 = load ptr, ptr %37, align 8, !dbg !85, !tbaa !55
  br label %41, !dbg !86

39:                                               ; preds = %41
  call void @llvm.dbg.label(metadata !42), !dbg !87
  %40 = load x86_fp80, ptr %5, align 16, !dbg !88, !tbaa !64
  ret x86_fp80 %40, !dbg !89

41:                                               ; preds = %32
  %42 = phi ptr [ %38, %32 ]
  indirectbr ptr %42, [label %10, label %39]

43:                                               ; preds = %22
  %44 = load ptr, ptr %7, align 8, !dbg !76
  %45 = load i32, ptr %8, align 4, !dbg !76
  %46 = insertvalue { ptr, i32 } undef, ptr %44, 0, !dbg !76
  %47 = insertvalue { ptr, i32 } %46, i32 %45, 1, !dbg !76
  resume { ptr, i32 } %47, !dbg !76
}

; Function Attrs: nocallback nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.declare(metadata, metadata, metadata) #1

; Function Attrs: nocallback nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.label(metadata) #1

declare !dbg !90 noundef float @_Z7measureRK5Shape(ptr noundef nonnull align 8 dereferenceable(8)) #2

; Function Attrs: argmemonly nocallback nofree nosync nounwind willreturn
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture) #3

; Function Attrs: argmemonly nocallback nofree nounwind willreturn writeonly
declare void @llvm.memset.p0.i64(ptr nocapture writeonly, i8, i64, i1 immarg) #4

; Function Attrs: inlinehint nounwind uwtable
define linkonce_odr dso_local void @_ZN6SquareC2Ev(ptr noundef nonnull align 8 dereferenceable(12) %0) unnamed_addr #5 comdat align 2 !dbg !95 {
  %2 = alloca ptr, align 8
  store ptr %0, ptr %2, align 8, !tbaa !55
  call void @llvm.dbg.declare(metadata ptr %2, metadata !101, metadata !DIExpression()), !dbg !103
  %3 = load ptr, ptr %2, align 8
  call void @_ZN5ShapeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %3) #9, !dbg !104
  store ptr getelementptr inbounds ({ [3 x ptr] }, ptr @_ZTV6Square, i32 0, inrange i32 0, i32 2), ptr %3, align 8, !dbg !104, !tbaa !105
  %4 = getelementptr inbounds %struct.Square, ptr %3, i32 0, i32 1, !dbg !107
  store float 0x3FF19999A0000000, ptr %4, align 8, !dbg !107, !tbaa !108
  ret void, !dbg !104
}

declare i32 @__gxx_personality_v0(...)

; Function Attrs: nounwind readonly willreturn
declare i64 @strlen(ptr noundef) #6

; Function Attrs: nocallback nofree nosync nounwind readnone speculatable willreturn
declare x86_fp80 @llvm.fmuladd.f80(x86_fp80, x86_fp80, x86_fp80) #1

; Function Attrs: argmemonly nocallback nofree nosync nounwind willreturn
declare void @llvm.lifetime.end.p0(i64 immarg, ptr nocapture) #3

; Function Attrs: nounwind readnone
declare i32 @llvm.eh.typeid.for(ptr) #7

declare ptr @__cxa_begin_catch(ptr)

declare void @__cxa_end_catch()

; Function Attrs: inlinehint nounwind uwtable
define linkonce_odr dso_local void @_ZN5ShapeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %0) unnamed_addr #5 comdat align 2 !dbg !112 {
  %2 = alloca ptr, align 8
  store ptr %0, ptr %2, align 8, !tbaa !55
  call void @llvm.dbg.declare(metadata ptr %2, metadata !118, metadata !DIExpression()), !dbg !120
  %3 = load ptr, ptr %2, align 8
  store ptr getelementptr inbounds ({ [3 x ptr] }, ptr @_ZTV5Shape, i32 0, inrange i32 0, i32 2), ptr %3, align 8, !dbg !121, !tbaa !105
  ret void, !dbg !121
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local noundef float @_ZNK6Square4areaEv(ptr noundef nonnull align 8 dereferenceable(12) %0) unnamed_addr #8 comdat align 2 !dbg !122 {
  %2 = alloca ptr, align 8
  store ptr %0, ptr %2, align 8, !tbaa !55
  call void @llvm.dbg.declare(metadata ptr %2, metadata !124, metadata !DIExpression()), !dbg !126
  %3 = load ptr, ptr %2, align 8
  %4 = getelementptr inbounds %struct.Square, ptr %3, i32 0, i32 1, !dbg !127
  %5 = load float, ptr %4, align 8, !dbg !127, !tbaa !108
  %6 = getelementptr inbounds %struct.Square, ptr %3, i32 0, i32 1, !dbg !128
  %7 = load float, ptr %6, align 8, !dbg !128, !tbaa !108
  %8 = fmul float %5, %7, !dbg !129
  ret float %8, !dbg !130
}

declare void @__cxa_pure_virtual() unnamed_addr

attributes #0 = { mustprogress uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind readnone speculatable willreturn }
attributes #2 = { "frame-pointer"="none" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { argmemonly nocallback nofree nosync nounwind willreturn }
attributes #4 = { argmemonly nocallback nofree nounwind willreturn writeonly }
attributes #5 = { inlinehint nounwind uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nounwind readonly willreturn "frame-pointer"="none" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { nounwind readnone }
attributes #8 = { mustprogress nounwind uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { nounwind }
attributes #10 = { nounwind readonly willreturn }

!llvm.dbg.cu = !{!11}
!llvm.module.flags = !{!48, !49, !50, !51, !52, !53}
!llvm.ident = !{!54}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "next", scope: !2, file: !3, line: 9, type: !43, isLocal: true, isDefinition: true)
!2 = distinct !DISubprogram(name: "total", linkageName: "_Z5totalPKci", scope: !3, file: !3, line: 8, type: !4, scopeLine: 8, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, retainedNodes: !36)
!3 = !DIFile(filename: "sample.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "49e74b53ca99ffa1ef666567e6a81383")
!4 = !DISubroutineType(types: !5)
!5 = !{!6, !7, !10}
!6 = !DIBasicType(name: "long double", size: 128, encoding: DW_ATE_float)
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !8, size: 64)
!8 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !9)
!9 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!11 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, producer: "Debian clang version 15.0.6", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, retainedTypes: !12, globals: !35, splitDebugInlining: false, nameTableKind: None)
!12 = !{!13, !16}
!13 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Square", file: !3, line: 6, size: 128, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !14, vtableHolder: !16, identifier: "_ZTS6Square")
!14 = !{!15, !29, !30}
!15 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !13, baseType: !16, extraData: i32 0)
!16 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Shape", file: !3, line: 5, size: 64, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !17, vtableHolder: !16, identifier: "_ZTS5Shape")
!17 = !{!18, !23}
!18 = !DIDerivedType(tag: DW_TAG_member, name: "_vptr$Shape", scope: !3, file: !3, baseType: !19, size: 64, flags: DIFlagArtificial)
!19 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !20, size: 64)
!20 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "__vtbl_ptr_type", baseType: !21, size: 64)
!21 = !DISubroutineType(types: !22)
!22 = !{!10}
!23 = !DISubprogram(name: "area", linkageName: "_ZNK5Shape4areaEv", scope: !16, file: !3, line: 5, type: !24, scopeLine: 5, containingType: !16, virtualIndex: 0, flags: DIFlagPrototyped, spFlags: DISPFlagPureVirtual | DISPFlagOptimized)
!24 = !DISubroutineType(types: !25)
!25 = !{!26, !27}
!26 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!27 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !28, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!28 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !16)
!29 = !DIDerivedType(tag: DW_TAG_member, name: "side", scope: !13, file: !3, line: 6, baseType: !26, size: 32, offset: 64)
!30 = !DISubprogram(name: "area", linkageName: "_ZNK6Square4areaEv", scope: !13, file: !3, line: 6, type: !31, scopeLine: 6, containingType: !13, virtualIndex: 0, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!31 = !DISubroutineType(types: !32)
!32 = !{!26, !33}
!33 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !34, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!34 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !13)
!35 = !{!0}
!36 = !{!37, !38, !39, !40, !41, !42}
!37 = !DILocalVariable(name: "name", arg: 1, scope: !2, file: !3, line: 8, type: !7)
!38 = !DILocalVariable(name: "count", arg: 2, scope: !2, file: !3, line: 8, type: !10)
!39 = !DILocalVariable(name: "sum", scope: !2, file: !3, line: 10, type: !6)
!40 = !DILocalVariable(name: "code", scope: !2, file: !3, line: 12, type: !10)
!41 = !DILabel(scope: !2, name: "again", file: !3, line: 11)
!42 = !DILabel(scope: !2, name: "done", file: !3, line: 14)
!43 = !DICompositeType(tag: DW_TAG_array_type, baseType: !44, size: 128, elements: !46)
!44 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !45)
!45 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!46 = !{!47}
!47 = !DISubrange(count: 2)
!48 = !{i32 7, !"Dwarf Version", i32 5}
!49 = !{i32 2, !"Debug Info Version", i32 3}
!50 = !{i32 1, !"wchar_size", i32 4}
!51 = !{i32 7, !"PIC Level", i32 2}
!52 = !{i32 7, !"PIE Level", i32 2}
!53 = !{i32 7, !"uwtable", i32 2}
!54 = !{!"Debian clang version 15.0.6"}
!55 = !{!56, !56, i64 0}
!56 = !{!"any pointer", !57, i64 0}
!57 = !{!"omnipotent char", !58, i64 0}
!58 = !{!"Simple C++ TBAA"}
!59 = !DILocation(line: 8, column: 31, scope: !2)
!60 = !{!61, !61, i64 0}
!61 = !{!"int", !57, i64 0}
!62 = !DILocation(line: 8, column: 41, scope: !2)
!63 = !DILocation(line: 10, column: 15, scope: !2)
!64 = !{!65, !65, i64 0}
!65 = !{!"long double", !57, i64 0}
!66 = !DILocation(line: 10, column: 3, scope: !2)
!67 = !DILocation(line: 11, column: 1, scope: !2)
!68 = !DILocation(line: 12, column: 30, scope: !69)
!69 = distinct !DILexicalBlock(scope: !2, file: !3, line: 12, column: 7)
!70 = !DILocation(line: 12, column: 22, scope: !69)
!71 = !DILocation(line: 12, column: 49, scope: !69)
!72 = !DILocation(line: 12, column: 42, scope: !69)
!73 = !DILocation(line: 12, column: 40, scope: !69)
!74 = !DILocation(line: 12, column: 13, scope: !69)
!75 = !DILocation(line: 12, column: 9, scope: !69)
!76 = !DILocation(line: 12, column: 56, scope: !69)
!77 = !DILocation(line: 16, column: 1, scope: !69)
!78 = !DILocation(line: 12, column: 69, scope: !2)
!79 = !DILocation(line: 12, column: 83, scope: !80)
!80 = distinct !DILexicalBlock(scope: !2, file: !3, line: 12, column: 75)
!81 = !DILocation(line: 12, column: 81, scope: !80)
!82 = !DILocation(line: 12, column: 89, scope: !80)
!83 = !DILocation(line: 13, column: 14, scope: !2)
!84 = !DILocation(line: 13, column: 22, scope: !2)
!85 = !DILocation(line: 13, column: 9, scope: !2)
!86 = !DILocation(line: 13, column: 3, scope: !2)
!87 = !DILocation(line: 14, column: 1, scope: !2)
!88 = !DILocation(line: 15, column: 10, scope: !2)
!89 = !DILocation(line: 15, column: 3, scope: !2)
!90 = !DISubprogram(name: "measure", linkageName: "_Z7measureRK5Shape", scope: !3, file: !3, line: 7, type: !91, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized, retainedNodes: !94)
!91 = !DISubroutineType(types: !92)
!92 = !{!26, !93}
!93 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !28, size: 64)
!94 = !{}
!95 = distinct !DISubprogram(name: "Square", linkageName: "_ZN6SquareC2Ev", scope: !13, file: !3, line: 6, type: !96, scopeLine: 6, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, declaration: !99, retainedNodes: !100)
!96 = !DISubroutineType(types: !97)
!97 = !{null, !98}
!98 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !13, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!99 = !DISubprogram(name: "Square", scope: !13, type: !96, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!100 = !{!101}
!101 = !DILocalVariable(name: "this", arg: 1, scope: !95, type: !102, flags: DIFlagArtificial | DIFlagObjectPointer)
!102 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !13, size: 64)
!103 = !DILocation(line: 0, scope: !95)
!104 = !DILocation(line: 6, column: 8, scope: !95)
!105 = !{!106, !106, i64 0}
!106 = !{!"vtable pointer", !58, i64 0}
!107 = !DILocation(line: 6, column: 31, scope: !95)
!108 = !{!109, !111, i64 8}
!109 = !{!"_ZTS6Square", !110, i64 0, !111, i64 8}
!110 = !{!"_ZTS5Shape"}
!111 = !{!"float", !57, i64 0}
!112 = distinct !DISubprogram(name: "Shape", linkageName: "_ZN5ShapeC2Ev", scope: !16, file: !3, line: 5, type: !113, scopeLine: 5, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, declaration: !116, retainedNodes: !117)
!113 = !DISubroutineType(types: !114)
!114 = !{null, !115}
!115 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !16, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!116 = !DISubprogram(name: "Shape", scope: !16, type: !113, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!117 = !{!118}
!118 = !DILocalVariable(name: "this", arg: 1, scope: !112, type: !119, flags: DIFlagArtificial | DIFlagObjectPointer)
!119 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !16, size: 64)
!120 = !DILocation(line: 0, scope: !112)
!121 = !DILocation(line: 5, column: 8, scope: !112)
!122 = distinct !DISubprogram(name: "area", linkageName: "_ZNK6Square4areaEv", scope: !13, file: !3, line: 6, type: !31, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, declaration: !30, retainedNodes: !123)
!123 = !{!124}
!124 = !DILocalVariable(name: "this", arg: 1, scope: !122, type: !125, flags: DIFlagArtificial | DIFlagObjectPointer)
!125 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !34, size: 64)
!126 = !DILocation(line: 0, scope: !122)
!127 = !DILocation(line: 6, column: 81, scope: !122)
!128 = !DILocation(line: 6, column: 88, scope: !122)
!129 = !DILocation(line: 6, column: 86, scope: !122)
!130 = !DILocation(line: 6, column: 74, scope: !122)
