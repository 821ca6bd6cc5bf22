; clave: build --passes licm
@total = global i32 0

declare i1 @again() nounwind willreturn memory(inaccessiblemem: readwrite)
declare i1 @looks() nounwind willreturn memory(read)

define void @the_store_sinks() {
entry:
  br label %loop
loop:
  %old = load i32, ptr @total
  %new = add i32 %old, 1
  store i32 %new, ptr @total
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @a_reader_keeps_the_store() {
entry:
  br label %loop
loop:
  %old = load i32, ptr @total
  %new = add i32 %old, 1
  store i32 %new, ptr @total
  %more = call i1 @looks()
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @a_store_that_may_not_run_stays(i1 %counts) {
entry:
  br label %loop
loop:
  br i1 %counts, label %count, label %latch
count:
  %old = load i32, ptr @total
  %new = add i32 %old, 1
  store i32 %new, ptr @total
  br label %latch
latch:
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}
