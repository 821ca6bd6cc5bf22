; clave: build --passes switch-to-lookup
target datalayout = "e-i64:64-n8:16:32:64"
@a = global i8 0
@b = global i8 0
@own = thread_local global i8 0

define i32 @line(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 -1, label %case0
    i32 0, label %case1
    i32 1, label %case2
  ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
other:
  unreachable
join:
  %result = phi i32 [ 7, %case0 ], [ 10, %case1 ], [ 13, %case2 ]
  ret i32 %result
}

define i8 @packed_with_a_gap(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 1, label %case0
    i32 2, label %case1
    i32 4, label %case2
  ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
other:
  br label %join
join:
  %result = phi i8 [ 5, %case0 ], [ 1, %case1 ], [ 9, %case2 ], [ 0, %other ]
  ret i8 %result
}

define ptr @table_with_a_mask(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 0, label %case0
    i32 1, label %case1
    i32 3, label %case2
  ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
other:
  call void @llvm.trap()
  unreachable
join:
  %result = phi ptr [ @a, %case0 ], [ @b, %case1 ], [ null, %case2 ]
  ret ptr %result
}

define ptr @address_differs_by_thread(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 0, label %case0
    i32 1, label %case1
    i32 2, label %case2
  ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
other:
  br label %join
join:
  %result = phi ptr [ @a, %case0 ], [ @b, %case1 ], [ @own, %case2 ], [ null, %other ]
  ret ptr %result
}

define i32 @too_sparse(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 0, label %case0
    i32 1, label %case1
    i32 900, label %case2
  ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
other:
  br label %join
join:
  %result = phi i32 [ 5, %case0 ], [ 1, %case1 ], [ 9, %case2 ], [ 0, %other ]
  ret i32 %result
}
