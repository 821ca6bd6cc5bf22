; clave: build --passes function-attrs,dce,function-attrs
define void @erased_operations_do_not_count(ptr %pointer) {
  %field = getelementptr i8, ptr %pointer, i64 4
  %unused = load i32, ptr %field
  ret void
}
