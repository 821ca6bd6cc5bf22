; clave: build --passes loop-idiom,loop-deletion --target x86_64-unknown-linux-gnu
; The table starts 0, 94, 188, 226, as that of CRC-8/MAXIM does.
define i8 @maxim(i8 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %crc = phi i8 [ %start, %entry ], [ %new, %loop ]
  %low = and i8 %crc, 1
  %odd = icmp ne i8 %low, 0
  %half = lshr i8 %crc, 1
  %mixed = xor i8 %half, -116
  %new = select i1 %odd, i8 %mixed, i8 %half
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %new
}

; A test of two bits is not linear.
define i8 @two_bits(i8 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %crc = phi i8 [ %start, %entry ], [ %new, %loop ]
  %low = and i8 %crc, 3
  %odd = icmp ne i8 %low, 0
  %half = lshr i8 %crc, 1
  %mixed = xor i8 %half, -116
  %new = select i1 %odd, i8 %mixed, i8 %half
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %new
}
