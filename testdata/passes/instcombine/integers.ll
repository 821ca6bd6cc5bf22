; clave: build --passes instcombine
target datalayout = "e-i64:64-n8:16:32:64"

define i8 @promoted_arithmetic(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %sum = add nsw i32 %a, %b
  %scaled = mul nsw i32 4, %sum
  %result = trunc i32 %scaled to i8
  ret i8 %result
}

define i32 @unpacks_a_pair(i32 %low, i32 %high) {
  %wide_low = zext i32 %low to i64
  %wide_high = zext i32 %high to i64
  %shifted = shl i64 %wide_high, 32
  %pair = or i64 %shifted, %wide_low
  %down = lshr i64 %pair, 32
  %first = trunc i64 %pair to i32
  %second = trunc i64 %down to i32
  %difference = sub i32 %first, %second
  ret i32 %difference
}

define i1 @is_digit(i32 %c) {
  %from = icmp sge i32 %c, 48
  %to = icmp sle i32 %c, 57
  %both = select i1 %from, i1 %to, i1 false
  ret i1 %both
}

define i1 @select_shields_poison(i1 %guard, i32 %x) {
  %small = icmp ult i32 %x, 8
  %both = select i1 %guard, i1 %small, i1 false
  ret i1 %both
}

define i1 @inverted_float_comparison(double %x, double %y) {
  %less = fcmp olt double %x, %y
  %not = xor i1 %less, true
  ret i1 %not
}

define i32 @swap_and_rotate(ptr %p) {
  %x = load i32, ptr %p
  %a = shl i32 %x, 24
  %b0 = shl i32 %x, 8
  %b = and i32 %b0, 16711680
  %c0 = lshr i32 %x, 8
  %c = and i32 %c0, 65280
  %d = lshr i32 %x, 24
  %ab = or i32 %a, %b
  %abc = or i32 %ab, %c
  %swapped = or i32 %abc, %d
  %high = shl i32 %swapped, 5
  %low = lshr i32 %swapped, 27
  %rotated = or i32 %high, %low
  ret i32 %rotated
}
