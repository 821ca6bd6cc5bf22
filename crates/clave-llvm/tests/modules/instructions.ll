; ModuleID = '<stdin>'
source_filename = "<stdin>"

declare i32 @personality(...)

declare i32 @callee(i32)

; Function Attrs: nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite)
declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata) #0

define i1 @arithmetic(i32 %a, float %x, <4 x i32> %v, { i8, [2 x i32] } %s) {
  %1 = add nuw nsw i32 %a, 1
  %2 = udiv exact i32 %1, %a
  %3 = or disjoint i32 %2, 8
  %"5" = trunc nuw i32 %3 to i8
  %"a.b$c" = zext nneg i8 %"5" to i64
  %-1 = fmul nnan arcp contract float %x, 2.000000e+00
  %negated = fneg fast float %-1
  %long = fpext ninf float %negated to double
  %less = fcmp nsz ult double %long, 0.000000e+00
  %chosen = select reassoc i1 %less, float %x, float %-1
  %lane = extractelement <4 x i32> %v, i64 %"a.b$c"
  %changed = insertelement <4 x i32> %v, i32 %lane, i8 0
  %half = shufflevector <4 x i32> %changed, <4 x i32> poison, <2 x i32> <i32 7, i32 poison>
  %member = extractvalue { i8, [2 x i32] } %s, 1, 0, !note !0
  %whole = insertvalue { i8, [2 x i32] } %s, i32 %member, 1, 1
  %fixed = freeze i32 %member
  %result = icmp samesign sle i32 %fixed, 0
  ret i1 %result
}

define void @memory(ptr %p, i64 %count, <2 x ptr> %many) {
  %plain = alloca i64, align 8
  %array = alloca { i8 }, i64 %count, align 32
  %error = alloca swifterror ptr, align 8
  %value = load i64, ptr %p, align 4
  %shared = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4, !range !1
  store atomic i32 %shared, ptr %p release, align 4
  fence syncscope("singlethread") seq_cst
  %pair = cmpxchg weak volatile ptr %p, i64 0, i64 %value acq_rel monotonic, align 8
  %old = atomicrmw volatile fmaximum ptr %p, float 1.000000e+00 monotonic, align 8
  %each = getelementptr inbounds nuw [4 x i8], <2 x ptr> %many, i64 0, i64 %count
  %next = va_arg ptr %p, double
  ret void
}

define i32 @phis(i32 %n) {
start:
  switch i32 %n, label %other [
    i32 0, label %join
    i32 1, label %join
  ]

other:                                            ; preds = %other, %start
  br i1 true, label %join, label %other, !llvm.loop !2

join:                                             ; preds = %other, %start, %start
  %reordered = phi i32 [ 2, %other ], [ %n, %start ], [ %n, %start ], !note !0
  %flagged = phi nnan float [ 0.000000e+00, %start ], [ 1.000000e+00, %other ], [ 0.000000e+00, %start ]
  ret i32 %reordered

dead:                                             ; No predecessors!
  %none = phi i32 
  %itself = add i32 %itself, %later
  %later = add i32 %none, 1
  unreachable
}

; Function Attrs: strictfp
define i32 @calls(i32 %n, ...) #1 {
  %sum = notail call double @llvm.experimental.constrained.fadd.f64(double 1.000000e+00, double 2.000000e+00, metadata !"round.dynamic", metadata !"fpexcept.strict") #1
  %bundled = tail call fastcc noundef i32 @callee(i32 signext %n) #3 [ "deopt"(i32 %n, ptr null), "empty"() ]
  %counted = call i32 @llvm.ctpop.i32(i32 %n)
  call void asm sideeffect alignstack inteldialect "nop", "~{memory}"()
  %jumped = callbr i32 asm "", "=r,!i"()
          to label %on [label %on.too]

on:                                               ; preds = %0
  %forwarded = musttail call i32 (i32, ...) @calls(i32 %jumped, ...)
  ret i32 %forwarded

on.too:                                           ; preds = %0
  ret i32 0
}

define i32 @landing() personality ptr @personality {
  %result = invoke i32 @callee(i32 0)
          to label %done unwind label %pad

done:                                             ; preds = %0
  %passed = phi i32 [ %result, %0 ]
  ret i32 %passed

pad:                                              ; preds = %0
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [1 x ptr] [ptr @callee]
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  %1 = invoke i32 @callee(i32 0)
          to label %done unwind label %dispatch

dispatch:                                         ; preds = %0
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:                                          ; preds = %dispatch
  %catch = catchpad within %switch [ptr null, i32 64]
  %2 = call i32 @callee(i32 1) [ "funclet"(token %catch) ]
  catchret from %catch to label %done

cleanup:                                          ; preds = %dispatch
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller

done:                                             ; preds = %handler, %0
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.ctpop.i32(i32) #2

attributes #0 = { nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite) }
attributes #1 = { strictfp }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nounwind }

!0 = !{!"note"}
!1 = !{i32 0, i32 9}
!2 = distinct !{!2}
