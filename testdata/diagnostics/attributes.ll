; clave: check
%unknown = type opaque

declare void @wrong_type(i32 nonnull)
declare void @both_extensions(i8 signext zeroext)
declare void @two_ways(ptr byval(i32) inreg)
declare void @unsized(ptr byval(%unknown))
declare void @two_selves(ptr swiftself, ptr swiftself)
declare i32 @result_twice(ptr sret(i32))
declare void @immediate(i32 immarg)
declare void @undecided() alwaysinline noinline
declare void @inlinable() optnone
declare ptr @allocate(ptr) allocsize(0)
declare void @frames() "frame-pointer"="some"
declare void @limit() "warn-stack-size"="-1"
declare i8 @ranged(i8 range(i32 0, 4))
