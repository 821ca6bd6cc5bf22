; clave: build --passes simplifycfg

declare void @work(i32)

define i32 @busy_return_stays(i1 %which, i32 %x) {
entry:
  br i1 %which, label %up, label %down
up:
  %more = add nsw i32 %x, 1
  ret i32 %more
down:
  ret i32 %x
}

define i32 @returns_become_select(i1 %which, i32 %x) {
entry:
  br i1 %which, label %first, label %second
first:
  ret i32 1
second:
  ret i32 %x
}

define i32 @cheap_arm_is_hoisted(i1 %which, i32 %x) {
entry:
  br i1 %which, label %up, label %join
up:
  %more = add nsw i32 %x, 1
  br label %join
join:
  %result = phi i32 [ %more, %up ], [ %x, %entry ]
  ret i32 %result
}

define i32 @load_stays_under_its_guard(i1 %valid, ptr %address) {
entry:
  br i1 %valid, label %read, label %join
read:
  %value = load i32, ptr %address
  br label %join
join:
  %result = phi i32 [ %value, %read ], [ 0, %entry ]
  ret i32 %result
}

define void @common_destination(i32 %x, i32 %y) {
entry:
  %first = icmp slt i32 %x, 0
  br i1 %first, label %done, label %inner
inner:
  %second = icmp slt i32 %y, 0
  br i1 %second, label %busy, label %done
busy:
  call void @work(i32 1)
  br label %done
done:
  ret void
}

define void @comparisons_become_a_switch(i32 %x) {
entry:
  %is.one = icmp eq i32 %x, 1
  br i1 %is.one, label %small, label %second
second:
  %not.two = icmp ne i32 %x, 2
  br i1 %not.two, label %third, label %small
third:
  %is.nine = icmp eq i32 %x, 9
  br i1 %is.nine, label %large, label %done
small:
  call void @work(i32 1)
  br label %done
large:
  call void @work(i32 2)
  br label %done
done:
  ret void
}

define void @switch_loses_needless_cases(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 1, label %done
                               i32 2, label %never
                               i32 3, label %busy ]
never:
  unreachable
busy:
  call void @work(i32 1)
  br label %done
done:
  ret void
}
