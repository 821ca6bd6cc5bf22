; clave: check
define i32 @missing(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %x = phi i32 [ 1, %then ]
  ret i32 %x
}

define i32 @stranger() {
entry:
  br label %join
other:
  unreachable
join:
  %x = phi i32 [ 1, %entry ], [ 2, %other ]
  ret i32 %x
}

define i32 @disagreeing(i1 %c) {
entry:
  br i1 %c, label %join, label %join
join:
  %x = phi i32 [ 1, %entry ], [ 2, %entry ]
  ret i32 %x
}

define i32 @late() {
entry:
  br label %join
join:
  %sum = add i32 1, 2
  %x = phi i32 [ 1, %entry ]
  ret i32 %x
}
