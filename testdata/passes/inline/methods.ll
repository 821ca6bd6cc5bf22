; clave: build --passes inline,globaldce
@table = private constant [2 x ptr] [ptr null, ptr @method]

define internal i32 @method(i32 %x) {
  %double = shl i32 %x, 1
  ret i32 %double
}

define internal i32 @dispatch(ptr %table, i32 %x) {
  %entry = getelementptr ptr, ptr %table, i64 1
  %callee = load ptr, ptr %entry
  %result = call i32 %callee(i32 %x)
  ret i32 %result
}

define i32 @table_is_known(i32 %x) {
  %result = call i32 @dispatch(ptr @table, i32 %x)
  ret i32 %result
}
