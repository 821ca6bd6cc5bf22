; clave: build --passes reassociate,licm,instsimplify
declare void @use(...)

define void @invariants(i64 %a, i64 %b, double %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %first = add nuw nsw i64 %a, %i
  %sum = add nuw nsw i64 %first, %b
  %twice = fmul reassoc nsz double %x, 2.0
  %free = fmul reassoc nsz double %twice, 4.0
  %once = fmul double %x, 3.0
  %fixed = fmul double %once, 5.0
  call void (...) @use(i64 %sum, double %free, double %fixed)
  %next = add i64 %i, 1
  br label %loop
}
