; clave: build -O0
%list = type { i32, %list*, [2 x %node]* }
%node = type { %list }

@head = global %list zeroinitializer
@bytes = global i8* bitcast (%list* @head to i8*)
@far = external addrspace(1) global i32 addrspace(2)*

declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
declare void @llvm.dbg.addr(metadata, metadata, metadata)
declare i32 @length(i8* nocapture readonly) argmemonly readonly

define i32 @first(%list* %list) !dbg !3 {
  call void @llvm.dbg.declare(metadata %list* %list, metadata !4, metadata !DIExpression()), !dbg !5
  call void @llvm.dbg.addr(metadata %list* %list, metadata !4, metadata !DIExpression()), !dbg !5
  %field = getelementptr %list, %list* %list, i64 0, i32 0
  %value = load i32, i32* %field
  call void @llvm.dbg.value(metadata i32 %value, i64 0, metadata !4, metadata !DIExpression()), !dbg !5
  call void @llvm.dbg.value(metadata i32 %value, i64 4, metadata !4, metadata !DIExpression()), !dbg !5
  %length = call i32 bitcast (i32 (i8*)* @length to i32 (i32*)*)(i32* %field)
  ret i32 %length
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "first", isLocal: false, isDefinition: true, unit: !0)
!4 = !DILocalVariable(name: "value", scope: !3)
!5 = !DILocation(line: 1, scope: !3)

^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
