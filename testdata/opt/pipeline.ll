; clave: opt -S -passes=module(function(mem2reg,simplifycfg<no-sink-common-insts>),verify) -print-after-all -mtriple x86_64-linux

define i32 @clamp(i32 %x) {
entry:
  %"the \22slot\22 <b>&" = alloca i32
  store i32 %x, ptr %"the \22slot\22 <b>&"
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %reset, label %done
reset:
  store i32 0, ptr %"the \22slot\22 <b>&"
  br label %done
done:
  %0 = load i32, ptr %"the \22slot\22 <b>&"
  ret i32 %0
}
