// Sorts numbers, letters, and pairs of both.

!numbers = !gen.apply<@List, i32>
!letters = !gen.apply<@List, i8>
!pair = !gen.apply<@Pair, i8, i32>
!pairs = !gen.apply<@List, !pair>

memref.global "private" constant @some_numbers : memref<6xi32> = dense<[42, 7, 1999, 7, 0, 13]>
memref.global "private" constant @some_letters : memref<6xi8> = dense<[99, 76, 97, 86, 101, 97]>

func.func @main() -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %six = arith.constant 6 : index
  %some_numbers = memref.get_global @some_numbers : memref<6xi32>
  %some_letters = memref.get_global @some_letters : memref<6xi8>
  %numbers = gen.call @new<i32, 6 : index>() : () -> !numbers
  %letters = gen.call @new<i8, 6 : index>() : () -> !letters
  %pairs = gen.call @new<!pair, 6 : index>() : () -> !pairs
  scf.for %index = %zero to %six step %one {
    %number = memref.load %some_numbers[%index] : memref<6xi32>
    %letter = memref.load %some_letters[%index] : memref<6xi8>
    %pair = gen.call @pair<i8, i32>(%letter, %number) : (i8, i32) -> !pair
    gen.call @push<i32>(%numbers, %number) : (!numbers, i32) -> ()
    gen.call @push<i8>(%letters, %letter) : (!letters, i8) -> ()
    gen.call @push<!pair>(%pairs, %pair) : (!pairs, !pair) -> ()
  }
  gen.call @finish<i32, @Ascending>(%numbers) : (!numbers) -> ()
  gen.call @finish<i8, @Alphabetical>(%letters) : (!letters) -> ()
  gen.call @finish<!pair, @Lexicographic<i8, i32, @Alphabetical, @Ascending>>(%pairs) : (!pairs) -> ()
  %success = arith.constant 0 : i32
  return %success : i32
}

gen.func private @finish<T, Order: @Ordered<T>>(%list: !gen.apply<@List, T>) {
  gen.call @sort<T, Order>(%list) : (!gen.apply<@List, T>) -> ()
  gen.call @print<T, Order>(%list) : (!gen.apply<@List, T>) -> ()
  gen.call @delete<T>(%list) : (!gen.apply<@List, T>) -> ()
  func.return
}
