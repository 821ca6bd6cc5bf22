; Constructors and destructors run in the order of their priorities, and aliases, indirect
; functions, comdats, common symbols and relative tables lead where they should.
$shared = comdat any

@format = private constant [4 x i8] c"%d\0A\00"
@numbers = global [2 x i32] [i32 30, i32 3]
@second = alias i32, getelementptr (i32, ptr @numbers, i64 1)
@picked = ifunc i32 (), ptr @pick
@tentative = common global i32 0
@shared = linkonce_odr global i32 5, comdat
@six = internal global i32 6
@relative = internal constant [2 x i32] [i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @six to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @later, ptr @shared },
  { i32, ptr, ptr } { i32 200, ptr @sooner, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @last, ptr null }]

declare i32 @printf(ptr, ...)

define internal void @say(i32 %number) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %number)
  ret void
}

define internal void @sooner() {
  call void @say(i32 1)
  ret void
}

define internal void @later() comdat($shared) {
  call void @say(i32 2)
  ret void
}

define internal void @last() {
  call void @say(i32 7)
  ret void
}

define internal i32 @four() {
  ret i32 4
}

define internal ptr @pick() {
  ret ptr @four
}

define i32 @main() {
  %three = load volatile i32, ptr @second
  call void @say(i32 %three)
  %four = call i32 @picked()
  call void @say(i32 %four)
  %zero = load volatile i32, ptr @tentative
  %five = load volatile i32, ptr @shared
  %sum = add i32 %zero, %five
  call void @say(i32 %sum)
  %address = call ptr @llvm.load.relative.i32(ptr @relative, i32 4)
  %six = load volatile i32, ptr %address
  call void @say(i32 %six)
  ret i32 0
}
