; clave: build --passes lower-expect

declare i64 @llvm.expect.i64(i64, i64)
declare i64 @llvm.expect.with.probability.i64(i64, i64, double)

define i32 @unlikely(i64 %x) {
entry:
  %hint = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %test = icmp ne i64 %hint, 0
  br i1 %test, label %rare, label %usual

rare:
  ret i32 1

usual:
  ret i32 0
}

define i32 @likely_case(i64 %x) {
entry:
  %hint = call i64 @llvm.expect.with.probability.i64(i64 %x, i64 5, double 0.75)
  switch i64 %hint, label %rare [ i64 4, label %rare
                                  i64 5, label %usual ]

rare:
  ret i32 1

usual:
  ret i32 0
}
