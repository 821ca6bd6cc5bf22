// Sorting and printing, for a list of anything that is `Ordered`.

!T = !gen.parameter<T>
!list = !gen.apply<@List, T>

gen.func @sort<T, Order: @Ordered<T>>(%list: !list) {
  %one = arith.constant 1 : i64
  %length = gen.call @length<T>(%list) : (!list) -> i64
  scf.for %end = %one to %length step %one : i64 {
    gen.call @sink<T, Order>(%list, %end) : (!list, i64) -> ()
  } decorated [deco.loop("unroll", 1)]
  func.return
}

// Moves the item at `%index` towards the front until it is in order.
gen.func private @sink<T, Order: @Ordered<T>>(%list: !list, %index: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %has_earlier = arith.cmpi sgt, %index, %zero : i64
  scf.if %has_earlier {
    %before = arith.subi %index, %one : i64
    %item = gen.call @get<T>(%list, %index) : (!list, i64) -> !T
    %earlier = gen.call @get<T>(%list, %before) : (!list, i64) -> !T
    %is_misplaced = gen.call Order[less](%item, %earlier) : (!T, !T) -> i1
    scf.if %is_misplaced {
      gen.call @set<T>(%list, %index, %earlier) : (!list, i64, !T) -> ()
      gen.call @set<T>(%list, %before, %item) : (!list, i64, !T) -> ()
      gen.call @sink<T, Order>(%list, %before) : (!list, i64) -> ()
    }
  }
  func.return
}

gen.func @print<T, Order: @Ordered<T>>(%list: !list) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %space = arith.constant 32 : i32
  %line_feed = arith.constant 10 : i32
  %length = gen.call @length<T>(%list) : (!list) -> i64
  scf.for %index = %zero to %length step %one : i64 {
    %item = gen.call @get<T>(%list, %index) : (!list, i64) -> !T
    gen.call Order[show](%item) : (!T) -> ()
    %next = arith.addi %index, %one : i64
    %is_last = arith.cmpi eq, %next, %length : i64
    %separator = arith.select %is_last, %line_feed, %space : i32
    func.call @put(%separator) : (i32) -> ()
  }
  func.return
}

func.func private @put(i32)
