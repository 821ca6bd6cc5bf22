; What rustc writes for functions that may panic. A constant's name is a hash of its content.
%"{closure@src/main.rs:7:13: 7:16}" = type { ptr }

@alloc_f11e0000000000000000000000000000 = private unnamed_addr constant [12 x i8] c"src/main.rs\00"
@alloc_00000000000000000000000000000005 = private unnamed_addr constant <{ ptr, [16 x i8] }> <{ ptr @alloc_f11e0000000000000000000000000000, [16 x i8] c"\0B\00\00\00\00\00\00\00\05\00\00\00\09\00\00\00" }>
@alloc_00000000000000000000000000000006 = private unnamed_addr constant <{ ptr, [16 x i8] }> <{ ptr @alloc_f11e0000000000000000000000000000, [16 x i8] c"\0B\00\00\00\00\00\00\00\06\00\00\00\09\00\00\00" }>

declare void @panic(ptr)

define void @first() {
  call void @panic(ptr @alloc_00000000000000000000000000000005)
  ret void
}

define ptr @second(ptr %closures, i64 %index) {
  call void @panic(ptr @alloc_00000000000000000000000000000006)
  %closure = getelementptr %"{closure@src/main.rs:7:13: 7:16}", ptr %closures, i64 %index
  ret ptr %closure
}
