; ModuleID = '<stdin>'
source_filename = "<stdin>"

declare void @use(i32)

; Function Attrs: alwaysinline
define internal void @described(ptr %p) #0 !dbg !3 {
entry:
  br label %loop

loop:                                             ; preds = %loop, %entry
  %value = load i32, ptr %p, align 4, !dbg !4, !range !7, !alias.scope !8
    #dbg_value(i32 %value, !11, !DIExpression(), !6)
  %more = icmp ne i32 %value, 0, !dbg !6
  br i1 %more, label %loop, label %done, !dbg !6, !llvm.loop !12

done:                                             ; preds = %loop
  ret void
}

; Function Attrs: alwaysinline
define internal void @undescribed() #0 {
  call void @use(i32 1)
  ret void
}

define void @twice(ptr %value) !dbg !14 {
  call void @described(ptr %value), !dbg !15
  call void @described(ptr %value), !dbg !15
  call void @undescribed(), !dbg !15
  ret void
}

define void @without_subprogram(ptr %p) {
  call void @described(ptr %p)
  ret void
}

attributes #0 = { alwaysinline }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "described", scope: null, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 30, scope: !5, inlinedAt: !6)
!5 = distinct !DISubprogram(name: "earlier", scope: null, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 2, scope: !3)
!7 = !{i32 0, i32 4}
!8 = !{!9}
!9 = !{!"scope", !10}
!10 = !{!"domain"}
!11 = !DILocalVariable(name: "value", scope: !3)
!12 = distinct !{!12, !6, !13}
!13 = !{!"llvm.loop.mustprogress"}
!14 = distinct !DISubprogram(name: "twice", scope: null, spFlags: DISPFlagDefinition, unit: !0)
!15 = !DILocation(line: 10, column: 3, scope: !14)
