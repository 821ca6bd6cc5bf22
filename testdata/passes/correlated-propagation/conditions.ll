; clave: build --passes correlated-propagation

declare void @use(i32, i1)

define void @equality_and_order(i32 %x, i32 %y) {
entry:
  %seven = icmp eq i32 %x, 7
  %large = icmp sgt i32 %y, 10
  %both = select i1 %seven, i1 %large, i1 false
  br i1 %both, label %known, label %join
known:
  %positive = icmp sgt i32 %y, 0
  call void @use(i32 %x, i1 %positive)
  %half = sdiv i32 %y, 2
  %huge = icmp sgt i32 %y, 100
  call void @use(i32 %half, i1 %huge)
  br label %join
join:
  call void @use(i32 %x, i1 %large)
  ret void
}

define i32 @equal_pointer_is_not_replaced(ptr %address) {
entry:
  %same = icmp eq ptr %address, @use
  br i1 %same, label %read, label %other
read:
  %value = load i32, ptr %address
  ret i32 %value
other:
  ret i32 0
}
