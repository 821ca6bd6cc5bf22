; clave: build --passes dce

declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @may_not_return(i32) nounwind memory(none)

define void @only_effects_stay(i32 %x, ptr %address) {
  %sum = add i32 %x, 1
  %quotient = udiv i32 1, %sum
  %pure = call i32 @pure(i32 %quotient)
  %plain = load i32, ptr %address
  %volatile = load volatile i32, ptr %address
  %endless = call i32 @may_not_return(i32 %x)
  ret void
}

declare void @llvm.assume(i1)

define void @only_idle_assumptions_go(i1 %fact, ptr %address) {
  call void @llvm.assume(i1 true)
  call void @llvm.assume(i1 %fact)
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %address) ]
  ret void
}
