; clave: build --passes always-inline
declare void @use(i32)

define internal void @described(ptr %p) alwaysinline !dbg !4 {
entry:
  br label %loop
loop:
  %value = load i32, ptr %p, !dbg !7, !alias.scope !14, !range !{i32 0, i32 4}
    #dbg_value(i32 %value, !5, !DIExpression(), !6)
  %more = icmp ne i32 %value, 0, !dbg !6
  br i1 %more, label %loop, label %done, !dbg !6, !llvm.loop !9
done:
  ret void
}

define internal void @undescribed() alwaysinline {
  call void @use(i32 1)
  ret void
}

define void @twice(ptr %value) !dbg !3 {
  call void @described(ptr %value), !dbg !10
  call void @described(ptr %value), !dbg !10
  call void @undescribed(), !dbg !10
  ret void
}

define void @without_subprogram(ptr %p) {
  call void @described(ptr %p)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "twice", spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "described", spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "value", scope: !4)
!6 = !DILocation(line: 2, scope: !4)
!7 = !DILocation(line: 30, scope: !8, inlinedAt: !6)
!8 = distinct !DISubprogram(name: "earlier", spFlags: DISPFlagDefinition, unit: !0)
!9 = distinct !{!9, !6, !{!"llvm.loop.mustprogress"}}
!10 = !DILocation(line: 10, column: 3, scope: !3)
!12 = !{!"domain"}
!13 = !{!"scope", !12}
!14 = !{!13}
