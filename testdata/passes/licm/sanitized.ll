; clave: build --passes licm
; A sanitizer would report a race if the load left its guard.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@shared = global i32 0
define i32 @race(ptr %flags, i64 %n) sanitize_thread {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %at = getelementptr i8, ptr %flags, i64 %i
  %f = load i8, ptr %at
  %c = icmp ne i8 %f, 0
  br i1 %c, label %take, label %latch
take:
  %v = load i32, ptr @shared
  %s = add i32 %sum, %v
  br label %latch
latch:
  %new = phi i32 [ %sum, %loop ], [ %s, %take ]
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %new
}
