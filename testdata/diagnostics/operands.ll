; clave: check
%unknown = type opaque

define void @arithmetic(float %x, i32 %n, ptr %p, <2 x i32> %v) {
  %sum = add float %x, %x
  %product = fmul i32 %n, %n
  %less = icmp slt float %x, %x
  %chosen = select i32 %n, ptr %p, ptr %p
  %narrow = trunc i32 %n to i64
  %lanes = zext <2 x i32> %v to <4 x i64>
  %bits = bitcast ptr %p to i64
  %lane = extractelement i32 %n, i32 0
  %mixed = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 4>
  %loaded = load i32, i32 %n
  ret void
}

define i32 @wrong_return() {
  ret i64 0
}

define void @back_to_the_entry() {
entry:
  br label %entry
}

define void @repeated_case(i32 %n) {
entry:
  switch i32 %n, label %done [ i32 1, label %done
                               i32 1, label %done ]
done:
  ret void
}

define void @memory(ptr %p) {
  %opaque = load %unknown, ptr %p, align 1
  %released = load atomic i32, ptr %p release, align 4
  store atomic i24 0, ptr %p monotonic, align 4
  %old = atomicrmw fadd ptr %p, i32 1 seq_cst
  %pair = cmpxchg ptr %p, i32 0, i32 1 seq_cst release
  fence monotonic
  %address = ptrtoaddr ptr %p to i32
  ret void
}

define ptr @error_slot() {
  %slot = alloca swifterror ptr
  ret ptr %slot
}

define void @tokens(i1 %c) {
  %token = select i1 %c, token none, token none
  ret void
}

define i8 @constant_cast() {
  ret i8 bitcast (i32 1 to i8)
}
