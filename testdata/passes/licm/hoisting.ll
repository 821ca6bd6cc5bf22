; clave: build --passes licm
declare i1 @again(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @may_exit() memory(inaccessiblemem: readwrite)

define void @certain_operations_move(ptr %pointer, i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %loaded = load i32, ptr %pointer
  %quotient = udiv i32 %a, %b
  %sum = add i32 %loaded, %quotient
  %more = call i1 @again(i32 %sum)
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @only_safe_ones_pass_a_call(ptr %pointer, ptr dereferenceable(4) align 4 %safe, i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  call void @may_exit()
  %stays = load i32, ptr %pointer
  %moves = load i32, ptr %safe, !noundef !0
  %quotient = udiv i32 %a, %b
  %third = udiv i32 %moves, 3
  %more = call i1 @again(i32 %third)
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @a_load_stays_with_a_store_that_may_alias(ptr %from, ptr %to) {
entry:
  br label %loop
loop:
  %loaded = load i32, ptr %from
  store i32 0, ptr %to
  %more = call i1 @again(i32 %loaded)
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = !{}
