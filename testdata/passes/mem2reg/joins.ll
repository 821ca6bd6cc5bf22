; clave: build --passes mem2reg

declare void @use(i32)

define void @load_before_store_in_one_block_loop(i1 %again) {
entry:
  %x = alloca i32
  br label %loop
loop:
  %old = load i32, ptr %x
  call void @use(i32 %old)
  %new = add i32 %old, 1
  store i32 %new, ptr %x
  br i1 %again, label %loop, label %done
done:
  ret void
}

define i32 @two_stores_then_a_load() {
  %x = alloca i32
  store i32 1, ptr %x
  store i32 2, ptr %x
  %two = load i32, ptr %x
  ret i32 %two
}

define i32 @no_store_on_one_path(i1 %set, i32 %value) {
entry:
  %x = alloca i32
  br i1 %set, label %store, label %join
store:
  store i32 %value, ptr %x
  br label %join
join:
  %result = load i32, ptr %x
  ret i32 %result
}

define i32 @no_store_on_any_path() {
  %x = alloca i32
  %result = load i32, ptr %x
  ret i32 %result
}

define i32 @join_stores_before_it_loads(i1 %which, i32 %value) {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  br i1 %which, label %other, label %join
other:
  store i32 2, ptr %x
  br label %join
join:
  store i32 %value, ptr %x
  br label %done
done:
  %result = load i32, ptr %x
  ret i32 %result
}

define i32 @store_in_unreachable_block() {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  br label %join
dead:
  %never = load i32, ptr %x
  call void @use(i32 %never)
  store i32 2, ptr %x
  br label %join
join:
  %one = load i32, ptr %x
  ret i32 %one
}

define i32 @repeated_switch_edges(i32 %key) {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  switch i32 %key, label %other [ i32 1, label %join
                                  i32 2, label %join ]
other:
  store i32 2, ptr %x
  br label %join
join:
  %result = load i32, ptr %x
  ret i32 %result
}

define i32 @swap_in_a_loop(i1 %again) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  br label %loop
loop:
  %old.a = load i32, ptr %a
  %old.b = load i32, ptr %b
  store i32 %old.b, ptr %a
  store i32 %old.a, ptr %b
  br i1 %again, label %loop, label %done
done:
  %result = load i32, ptr %a
  ret i32 %result
}
