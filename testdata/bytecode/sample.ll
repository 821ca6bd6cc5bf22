; The source of the version 1 sample beside it.

%struct.anon.0 = type { i32, i32 }

@.str.1 = private unnamed_addr constant [6 x i8] c"hello\00"
@limit = constant i32 10
@counter = global i32 0

declare i32 @puts(ptr)

define i32 @scale(i32 %value) #0 {
  %scaled = mul nsw i32 %value, 3
  ret i32 %scaled
}

define i32 @second(ptr %pair) #0 {
  %field = getelementptr inbounds %struct.anon.0, ptr %pair, i32 0, i32 1
  %size = load i32, ptr %field, !tbaa !10
  ret i32 %size
}

define void @greet() noinline !dbg !20 {
  %ignored = call i32 @puts(ptr @.str.1), !dbg !21
  store i32 1, ptr @counter
  ret void
}

define i32 @main() {
entry:
  %sum = alloca i32
  store i32 0, ptr %sum
  br label %loop
loop:
  %old = load i32, ptr %sum
  %more = call i32 @scale(i32 %old)
  %new = add i32 %more, 1
  store i32 %new, ptr %sum
  call void @greet()
  %end = load i32, ptr @limit
  %below = icmp slt i32 %new, %end
  br i1 %below, label %loop, label %done
done:
  ret i32 0
}

attributes #0 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "program.c", directory: "/")
!2 = !DISubroutineType(types: !{null})
!3 = !{i32 2, !"Debug Info Version", i32 3}
!10 = !{!11, !11, i64 0}
!11 = !{!"int", !12, i64 0}
!12 = !{!"root"}
!20 = distinct !DISubprogram(name: "greet", file: !1, line: 4, type: !2, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocation(line: 5, column: 3, scope: !20)

@table = constant { i128, <2 x float>, ptr } { i128 -170141183460469231731687303715884105728, <2 x float> <float 1.0, float -0.0>, ptr getelementptr (i8, ptr @counter, i64 1) }

define ptr @rest(ptr %address) personality ptr @puts {
entry:
  %old = atomicrmw volatile add ptr %address, i32 1 acq_rel, align 4
  invoke void @greet() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  br label %done
done:
  %label = phi ptr [ blockaddress(@rest, %done), %pad ], [ null, %entry ]
  ret ptr %label
}
