// A generic container: a length, and room for `Capacity` items.

!T = !gen.parameter<T>
!list = !gen.apply<@List, T>

gen.type @List<T> = !llvm.ptr

gen.func @new<T, Capacity: index>() -> !list {
  %capacity = gen.value Capacity : index
  %count = arith.index_cast %capacity : index to i64
  %null = llvm.mlir.zero : !llvm.ptr
  %end = llvm.getelementptr %null[0, 1, %count] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i64, array<0 x !T>)>
  %size = llvm.ptrtoint %end : !llvm.ptr to i64
  %one = arith.constant 1 : i64
  %memory = func.call @calloc(%one, %size) : (i64, i64) -> !llvm.ptr
  %list = gen.cast %memory : !llvm.ptr to !list
  func.return %list : !list
}

gen.func @delete<T>(%list: !list) {
  %memory = gen.cast %list : !list to !llvm.ptr
  func.call @free(%memory) : (!llvm.ptr) -> ()
  func.return
}

gen.func @length<T>(%list: !list) -> i64 {
  %memory = gen.cast %list : !list to !llvm.ptr
  %length = llvm.load %memory : !llvm.ptr -> i64
  func.return %length : i64
} decorated [deco.no_side_effects]

gen.func private @slot<T>(%list: !list, %index: i64) -> !llvm.ptr {
  %memory = gen.cast %list : !list to !llvm.ptr
  %slot = llvm.getelementptr %memory[0, 1, %index] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i64, array<0 x !T>)>
  func.return %slot : !llvm.ptr
} decorated [deco.inline]

gen.func @get<T>(%list: !list, %index: i64) -> !T {
  %slot = gen.call @slot<T>(%list, %index) : (!list, i64) -> !llvm.ptr
  %item = llvm.load %slot : !llvm.ptr -> !T
  func.return %item : !T
}

gen.func @set<T>(%list: !list, %index: i64, %item: !T) {
  %slot = gen.call @slot<T>(%list, %index) : (!list, i64) -> !llvm.ptr
  llvm.store %item, %slot : !T, !llvm.ptr
  func.return
}

gen.func @push<T>(%list: !list, %item: !T) {
  %one = arith.constant 1 : i64
  %length = gen.call @length<T>(%list) : (!list) -> i64
  gen.call @set<T>(%list, %length, %item) : (!list, i64, !T) -> ()
  %longer = arith.addi %length, %one : i64
  %memory = gen.cast %list : !list to !llvm.ptr
  llvm.store %longer, %memory : i64, !llvm.ptr
  func.return
}

func.func private @calloc(i64, i64) -> !llvm.ptr
func.func private @free(!llvm.ptr)
