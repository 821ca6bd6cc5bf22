source_filename = "retired-constants.ll"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@table = global [4 x i8] zeroinitializer

declare extern_weak void @hook()

define i1 @guarded(i1 %wanted) {
  %slot = alloca i64, align 8
  br i1 icmp ne (ptr @hook, ptr null), label %present, label %join

present:                                          ; preds = %0
  store i64 add (i64 zext (i1 icmp ne (ptr @hook, ptr null) to i64), i64 ptrtoint (ptr @table to i64)), ptr %slot, align 8
  br label %join

join:                                             ; preds = %present, %0
  %both = phi i1 [ %wanted, %present ], [ icmp ult (ptr @hook, ptr @table), %0 ]
  ret i1 %both
}

define ptr @chosen() {
  store i8 1, ptr getelementptr (i8, ptr @table, i64 and (i64 ptrtoint (ptr @table to i64), i64 3)), align 1
  ret ptr select (i1 icmp eq (ptr @hook, ptr null), ptr @table, ptr @hook)
}

define float @negated() {
  ret float fneg (float uitofp (i64 ptrtoint (ptr @hook to i64) to float))
}
