// An interface, and a generic type that conforms to it whenever its parts do.

!A = !gen.parameter<A>
!B = !gen.parameter<B>
!pair = !gen.apply<@Pair, A, B>

gen.interface @Ordered<T> {less, show}

gen.type @Pair<A, B> = !llvm.struct<(!A, !B)>

gen.witness @Lexicographic<A, B, First: @Ordered<A>, Second: @Ordered<B>> : @Ordered<@Pair<A, B>> {
  less = @pair_less<A, B, First, Second>,
  show = @pair_show<A, B, First, Second>
}

gen.func @pair<A, B>(%first: !A, %second: !B) -> !pair {
  %empty = llvm.mlir.poison : !llvm.struct<(!A, !B)>
  %half = llvm.insertvalue %first, %empty[0] : !llvm.struct<(!A, !B)>
  %whole = llvm.insertvalue %second, %half[1] : !llvm.struct<(!A, !B)>
  %pair = gen.cast %whole : !llvm.struct<(!A, !B)> to !pair
  func.return %pair : !pair
}

gen.func private @parts<A, B>(%pair: !pair) -> (!A, !B) {
  %whole = gen.cast %pair : !pair to !llvm.struct<(!A, !B)>
  %first = llvm.extractvalue %whole[0] : !llvm.struct<(!A, !B)>
  %second = llvm.extractvalue %whole[1] : !llvm.struct<(!A, !B)>
  func.return %first, %second : !A, !B
}

gen.func private @pair_less<A, B, First: @Ordered<A>, Second: @Ordered<B>>(%left: !pair, %right: !pair) -> i1 {
  %a, %b = gen.call @parts<A, B>(%left) : (!pair) -> (!A, !B)
  %c, %d = gen.call @parts<A, B>(%right) : (!pair) -> (!A, !B)
  %before = gen.call First[less](%a, %c) : (!A, !A) -> i1
  %after = gen.call First[less](%c, %a) : (!A, !A) -> i1
  %tie_break = gen.call Second[less](%b, %d) : (!B, !B) -> i1
  %less = arith.select %after, %before, %tie_break : i1
  %result = arith.ori %before, %less : i1
  func.return %result : i1
}

gen.func private @pair_show<A, B, First: @Ordered<A>, Second: @Ordered<B>>(%pair: !pair) {
  %colon = arith.constant 58 : i32
  %first, %second = gen.call @parts<A, B>(%pair) : (!pair) -> (!A, !B)
  gen.call First[show](%first) : (!A) -> ()
  func.call @put(%colon) : (i32) -> ()
  gen.call Second[show](%second) : (!B) -> ()
  func.return
}

func.func private @put(i32)
