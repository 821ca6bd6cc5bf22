; ModuleID = 'sample.cpp'
source_filename = "sample.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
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
@_ZTVN10__cxxabiv120__si_class_type_infoE = external global [0 x ptr]
@_ZTS6Square = linkonce_odr dso_local constant [8 x i8] c"6Square\00", comdat, align 1
@_ZTVN10__cxxabiv117__class_type_infoE = external global [0 x ptr]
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
  store ptr %0, ptr %3, align 8, !tbaa !32
    #dbg_declare(ptr %3, !14, !DIExpression(), !36)
  store i32 %1, ptr %4, align 4, !tbaa !37
    #dbg_declare(ptr %4, !15, !DIExpression(), !39)
    #dbg_declare(ptr %5, !16, !DIExpression(), !40)
  store x86_fp80 0xK7FFF8000000000000000, ptr %5, align 16, !dbg !40, !tbaa !41
  br label %10, !dbg !43

10:                                               ; preds = %2, %41
    #dbg_label(!17, !44)
  call void @llvm.lifetime.start.p0(i64 16, ptr %6) #9, !dbg !45
  call void @llvm.memset.p0.i64(ptr align 8 %6, i8 0, i64 16, i1 false), !dbg !45
  call void @_ZN6SquareC2Ev(ptr noundef nonnull align 8 dereferenceable(12) %6) #9, !dbg !45
  %11 = invoke noundef float @_Z7measureRK5Shape(ptr noundef nonnull align 8 dereferenceable(8) %6)
          to label %12 unwind label %18, !dbg !47

12:                                               ; preds = %10
  %13 = fpext float %11 to x86_fp80, !dbg !47
  %14 = load ptr, ptr %3, align 8, !dbg !48, !tbaa !32
  %15 = call i64 @strlen(ptr noundef %14) #10, !dbg !49
  %16 = uitofp i64 %15 to x86_fp80, !dbg !49
  %17 = call x86_fp80 @llvm.fmuladd.f80(x86_fp80 0xK3FFF8CCCCCCCCCCCCCCD, x86_fp80 %13, x86_fp80 %16), !dbg !50
  store x86_fp80 %17, ptr %5, align 16, !dbg !51, !tbaa !41
  call void @llvm.lifetime.end.p0(i64 16, ptr %6) #9, !dbg !52
  br label %32, !dbg !53

18:                                               ; preds = %10
  %19 = landingpad { ptr, i32 }
          cleanup
          catch ptr @_ZTIi, !dbg !54
  %20 = extractvalue { ptr, i32 } %19, 0, !dbg !54
  store ptr %20, ptr %7, align 8, !dbg !54
  %21 = extractvalue { ptr, i32 } %19, 1, !dbg !54
  store i32 %21, ptr %8, align 4, !dbg !54
  call void @llvm.lifetime.end.p0(i64 16, ptr %6) #9, !dbg !52
  br label %22, !dbg !52

22:                                               ; preds = %18
  %23 = load i32, ptr %8, align 4, !dbg !53
  %24 = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi) #9, !dbg !53
  %25 = icmp eq i32 %23, %24, !dbg !53
  br i1 %25, label %26, label %43, !dbg !53

26:                                               ; preds = %22
    #dbg_declare(ptr %9, !18, !DIExpression(), !55)
  %27 = load ptr, ptr %7, align 8, !dbg !53
  %28 = call ptr @__cxa_begin_catch(ptr %27) #9, !dbg !53
  %29 = load i32, ptr %28, align 4, !dbg !53, !tbaa !37
  store i32 %29, ptr %9, align 4, !dbg !53, !tbaa !37
  %30 = load i32, ptr %9, align 4, !dbg !56, !tbaa !37
  %31 = sitofp i32 %30 to x86_fp80, !dbg !56
  store x86_fp80 %31, ptr %5, align 16, !dbg !58, !tbaa !41
  call void @__cxa_end_catch() #9, !dbg !59
  br label %32, !dbg !59

32:                                               ; preds = %26, %12
  %33 = load i32, ptr %4, align 4, !dbg !60, !tbaa !37
  %34 = add nsw i32 %33, -1, !dbg !60
  store i32 %34, ptr %4, align 4, !dbg !60, !tbaa !37
  %35 = icmp sle i32 %34, 0, !dbg !61
  %36 = zext i1 %35 to i64, !dbg !62
  %37 = getelementptr inbounds [2 x ptr], ptr @_ZZ5totalPKciE4next, i64 0, i64 %36, !dbg !62
  %38 = load ptr, ptr %37, align 8, !dbg !62, !tbaa !32
  br label %41, !dbg !63

39:                                               ; preds = %41
    #dbg_label(!19, !64)
  %40 = load x86_fp80, ptr %5, align 16, !dbg !65, !tbaa !41
  ret x86_fp80 %40, !dbg !66

41:                                               ; preds = %32
  %42 = phi ptr [ %38, %32 ]
  indirectbr ptr %42, [label %10, label %39]

43:                                               ; preds = %22
  %44 = load ptr, ptr %7, align 8, !dbg !53
  %45 = load i32, ptr %8, align 4, !dbg !53
  %46 = insertvalue { ptr, i32 } poison, ptr %44, 0, !dbg !53
  %47 = insertvalue { ptr, i32 } %46, i32 %45, 1, !dbg !53
  resume { ptr, i32 } %47, !dbg !53
}

declare !dbg !67 noundef float @_Z7measureRK5Shape(ptr noundef nonnull align 8 dereferenceable(8)) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture) #2

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr nocapture writeonly, i8, i64, i1 immarg) #3

; Function Attrs: inlinehint mustprogress nounwind uwtable
define linkonce_odr dso_local void @_ZN6SquareC2Ev(ptr noundef nonnull align 8 dereferenceable(12) %0) unnamed_addr #4 comdat align 2 !dbg !84 {
  %2 = alloca ptr, align 8
  store ptr %0, ptr %2, align 8, !tbaa !32
    #dbg_declare(ptr %2, !99, !DIExpression(), !101)
  %3 = load ptr, ptr %2, align 8
  call void @_ZN5ShapeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %3) #9, !dbg !102
  store ptr getelementptr inbounds inrange(-16, 8) ({ [3 x ptr] }, ptr @_ZTV6Square, i32 0, i32 0, i32 2), ptr %3, align 8, !dbg !102, !tbaa !103
  %4 = getelementptr inbounds %struct.Square, ptr %3, i32 0, i32 1, !dbg !105
  store float 0x3FF19999A0000000, ptr %4, align 8, !dbg !105, !tbaa !106
  ret void, !dbg !102
}

declare i32 @__gxx_personality_v0(...)

; Function Attrs: nounwind willreturn memory(read)
declare !dbg !110 i64 @strlen(ptr noundef) #5

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare x86_fp80 @llvm.fmuladd.f80(x86_fp80, x86_fp80, x86_fp80) #6

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(i64 immarg, ptr nocapture) #2

; Function Attrs: nounwind memory(none)
declare i32 @llvm.eh.typeid.for.p0(ptr) #7

declare ptr @__cxa_begin_catch(ptr)

declare void @__cxa_end_catch()

; Function Attrs: inlinehint mustprogress nounwind uwtable
define linkonce_odr dso_local void @_ZN5ShapeC2Ev(ptr noundef nonnull align 8 dereferenceable(8) %0) unnamed_addr #4 comdat align 2 !dbg !114 {
  %2 = alloca ptr, align 8
  store ptr %0, ptr %2, align 8, !tbaa !32
    #dbg_declare(ptr %2, !120, !DIExpression(), !122)
  %3 = load ptr, ptr %2, align 8
  store ptr getelementptr inbounds inrange(-16, 8) ({ [3 x ptr] }, ptr @_ZTV5Shape, i32 0, i32 0, i32 2), ptr %3, align 8, !dbg !123, !tbaa !103
  ret void, !dbg !123
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local noundef float @_ZNK6Square4areaEv(ptr noundef nonnull align 8 dereferenceable(12) %0) unnamed_addr #8 comdat align 2 !dbg !124 {
  %2 = alloca ptr, align 8
  store ptr %0, ptr %2, align 8, !tbaa !32
    #dbg_declare(ptr %2, !126, !DIExpression(), !128)
  %3 = load ptr, ptr %2, align 8
  %4 = getelementptr inbounds %struct.Square, ptr %3, i32 0, i32 1, !dbg !129
  %5 = load float, ptr %4, align 8, !dbg !129, !tbaa !106
  %6 = getelementptr inbounds %struct.Square, ptr %3, i32 0, i32 1, !dbg !130
  %7 = load float, ptr %6, align 8, !dbg !130, !tbaa !106
  %8 = fmul float %5, %7, !dbg !131
  ret float %8, !dbg !132
}

declare void @__cxa_pure_virtual() unnamed_addr

attributes #0 = { mustprogress uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #4 = { inlinehint mustprogress nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nounwind willreturn memory(read) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nounwind memory(none) }
attributes #8 = { mustprogress nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { nounwind }
attributes #10 = { nounwind willreturn memory(read) }

!llvm.dbg.cu = !{!11}
!llvm.module.flags = !{!25, !26, !27, !28, !29, !30}
!llvm.ident = !{!31}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "next", scope: !2, file: !3, line: 9, type: !20, isLocal: true, isDefinition: true)
!2 = distinct !DISubprogram(name: "total", linkageName: "_Z5totalPKci", scope: !3, file: !3, line: 8, type: !4, scopeLine: 8, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, retainedNodes: !13)
!3 = !DIFile(filename: "sample.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "49e74b53ca99ffa1ef666567e6a81383")
!4 = !DISubroutineType(types: !5)
!5 = !{!6, !7, !10}
!6 = !DIBasicType(name: "long double", size: 128, encoding: DW_ATE_float)
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !8, size: 64)
!8 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !9)
!9 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!11 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, producer: "Debian clang version 19.1.7 (3~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, globals: !12, splitDebugInlining: false, nameTableKind: None)
!12 = !{!0}
!13 = !{!14, !15, !16, !17, !18, !19}
!14 = !DILocalVariable(name: "name", arg: 1, scope: !2, file: !3, line: 8, type: !7)
!15 = !DILocalVariable(name: "count", arg: 2, scope: !2, file: !3, line: 8, type: !10)
!16 = !DILocalVariable(name: "sum", scope: !2, file: !3, line: 10, type: !6)
!17 = !DILabel(scope: !2, name: "again", file: !3, line: 11)
!18 = !DILocalVariable(name: "code", scope: !2, file: !3, line: 12, type: !10)
!19 = !DILabel(scope: !2, name: "done", file: !3, line: 14)
!20 = !DICompositeType(tag: DW_TAG_array_type, baseType: !21, size: 128, elements: !23)
!21 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !22)
!22 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!23 = !{!24}
!24 = !DISubrange(count: 2)
!25 = !{i32 7, !"Dwarf Version", i32 5}
!26 = !{i32 2, !"Debug Info Version", i32 3}
!27 = !{i32 1, !"wchar_size", i32 4}
!28 = !{i32 8, !"PIC Level", i32 2}
!29 = !{i32 7, !"PIE Level", i32 2}
!30 = !{i32 7, !"uwtable", i32 2}
!31 = !{!"Debian clang version 19.1.7 (3~deb12u1)"}
!32 = !{!33, !33, i64 0}
!33 = !{!"any pointer", !34, i64 0}
!34 = !{!"omnipotent char", !35, i64 0}
!35 = !{!"Simple C++ TBAA"}
!36 = !DILocation(line: 8, column: 31, scope: !2)
!37 = !{!38, !38, i64 0}
!38 = !{!"int", !34, i64 0}
!39 = !DILocation(line: 8, column: 41, scope: !2)
!40 = !DILocation(line: 10, column: 15, scope: !2)
!41 = !{!42, !42, i64 0}
!42 = !{!"long double", !34, i64 0}
!43 = !DILocation(line: 10, column: 3, scope: !2)
!44 = !DILocation(line: 11, column: 1, scope: !2)
!45 = !DILocation(line: 12, column: 30, scope: !46)
!46 = distinct !DILexicalBlock(scope: !2, file: !3, line: 12, column: 7)
!47 = !DILocation(line: 12, column: 22, scope: !46)
!48 = !DILocation(line: 12, column: 49, scope: !46)
!49 = !DILocation(line: 12, column: 42, scope: !46)
!50 = !DILocation(line: 12, column: 40, scope: !46)
!51 = !DILocation(line: 12, column: 13, scope: !46)
!52 = !DILocation(line: 12, column: 9, scope: !46)
!53 = !DILocation(line: 12, column: 56, scope: !46)
!54 = !DILocation(line: 16, column: 1, scope: !46)
!55 = !DILocation(line: 12, column: 69, scope: !2)
!56 = !DILocation(line: 12, column: 83, scope: !57)
!57 = distinct !DILexicalBlock(scope: !2, file: !3, line: 12, column: 75)
!58 = !DILocation(line: 12, column: 81, scope: !57)
!59 = !DILocation(line: 12, column: 89, scope: !57)
!60 = !DILocation(line: 13, column: 14, scope: !2)
!61 = !DILocation(line: 13, column: 22, scope: !2)
!62 = !DILocation(line: 13, column: 9, scope: !2)
!63 = !DILocation(line: 13, column: 3, scope: !2)
!64 = !DILocation(line: 14, column: 1, scope: !2)
!65 = !DILocation(line: 15, column: 10, scope: !2)
!66 = !DILocation(line: 15, column: 3, scope: !2)
!67 = !DISubprogram(name: "measure", linkageName: "_Z7measureRK5Shape", scope: !3, file: !3, line: 7, type: !68, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!68 = !DISubroutineType(types: !69)
!69 = !{!70, !71}
!70 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!71 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !72, size: 64)
!72 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !73)
!73 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Shape", file: !3, line: 5, size: 64, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !74, vtableHolder: !73, identifier: "_ZTS5Shape")
!74 = !{!75, !80}
!75 = !DIDerivedType(tag: DW_TAG_member, name: "_vptr$Shape", scope: !3, file: !3, baseType: !76, size: 64, flags: DIFlagArtificial)
!76 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !77, size: 64)
!77 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "__vtbl_ptr_type", baseType: !78, size: 64)
!78 = !DISubroutineType(types: !79)
!79 = !{!10}
!80 = !DISubprogram(name: "area", linkageName: "_ZNK5Shape4areaEv", scope: !73, file: !3, line: 5, type: !81, scopeLine: 5, containingType: !73, virtualIndex: 0, flags: DIFlagPrototyped, spFlags: DISPFlagPureVirtual | DISPFlagOptimized)
!81 = !DISubroutineType(types: !82)
!82 = !{!70, !83}
!83 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !72, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!84 = distinct !DISubprogram(name: "Square", linkageName: "_ZN6SquareC2Ev", scope: !85, file: !3, line: 6, type: !94, scopeLine: 6, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, declaration: !97, retainedNodes: !98)
!85 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Square", file: !3, line: 6, size: 128, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !86, vtableHolder: !73, identifier: "_ZTS6Square")
!86 = !{!87, !88, !89}
!87 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !85, baseType: !73, extraData: i32 0)
!88 = !DIDerivedType(tag: DW_TAG_member, name: "side", scope: !85, file: !3, line: 6, baseType: !70, size: 32, offset: 64)
!89 = !DISubprogram(name: "area", linkageName: "_ZNK6Square4areaEv", scope: !85, file: !3, line: 6, type: !90, scopeLine: 6, containingType: !85, virtualIndex: 0, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!90 = !DISubroutineType(types: !91)
!91 = !{!70, !92}
!92 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !93, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!93 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !85)
!94 = !DISubroutineType(types: !95)
!95 = !{null, !96}
!96 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !85, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!97 = !DISubprogram(name: "Square", scope: !85, type: !94, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!98 = !{!99}
!99 = !DILocalVariable(name: "this", arg: 1, scope: !84, type: !100, flags: DIFlagArtificial | DIFlagObjectPointer)
!100 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !85, size: 64)
!101 = !DILocation(line: 0, scope: !84)
!102 = !DILocation(line: 6, column: 8, scope: !84)
!103 = !{!104, !104, i64 0}
!104 = !{!"vtable pointer", !35, i64 0}
!105 = !DILocation(line: 6, column: 31, scope: !84)
!106 = !{!107, !109, i64 8}
!107 = !{!"_ZTS6Square", !108, i64 0, !109, i64 8}
!108 = !{!"_ZTS5Shape"}
!109 = !{!"float", !34, i64 0}
!110 = !DISubprogram(name: "strlen", scope: !3, file: !3, line: 4, type: !111, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!111 = !DISubroutineType(types: !112)
!112 = !{!113, !7}
!113 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!114 = distinct !DISubprogram(name: "Shape", linkageName: "_ZN5ShapeC2Ev", scope: !73, file: !3, line: 5, type: !115, scopeLine: 5, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, declaration: !118, retainedNodes: !119)
!115 = !DISubroutineType(types: !116)
!116 = !{null, !117}
!117 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !73, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!118 = !DISubprogram(name: "Shape", scope: !73, type: !115, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!119 = !{!120}
!120 = !DILocalVariable(name: "this", arg: 1, scope: !114, type: !121, flags: DIFlagArtificial | DIFlagObjectPointer)
!121 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !73, size: 64)
!122 = !DILocation(line: 0, scope: !114)
!123 = !DILocation(line: 5, column: 8, scope: !114)
!124 = distinct !DISubprogram(name: "area", linkageName: "_ZNK6Square4areaEv", scope: !85, file: !3, line: 6, type: !90, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !11, declaration: !89, retainedNodes: !125)
!125 = !{!126}
!126 = !DILocalVariable(name: "this", arg: 1, scope: !124, type: !127, flags: DIFlagArtificial | DIFlagObjectPointer)
!127 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !93, size: 64)
!128 = !DILocation(line: 0, scope: !124)
!129 = !DILocation(line: 6, column: 81, scope: !124)
!130 = !DILocation(line: 6, column: 88, scope: !124)
!131 = !DILocation(line: 6, column: 86, scope: !124)
!132 = !DILocation(line: 6, column: 74, scope: !124)
