; ModuleID = '<stdin>'
source_filename = "<stdin>"

%0 = type <{ i8, [2 x i16] }>
%pair = type { i32, %0 }
%hidden = type opaque

@byte = global i8 -1
@alias = global i32 65535
@wide = global i129 -340282366920938463463374607431768211456
@floats = global { half, bfloat, float, double } { half 0xH3E00, bfloat 0xR3F80, float 0x7FF4000000000000, double 1.000000e-310 }
@long = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000001 }
@zeros = global [2 x double] [double -0.000000e+00, double 1.000000e+00]
@nested = global %pair { i32 undef, %0 <{ i8 poison, [2 x i16] zeroinitializer }> }
@text = constant [7 x i8] c"a\\\22;}\0A\00"
@nothing = global { {}, <{}> } zeroinitializer
@lanes = global <2 x i1> <i1 true, i1 false>
@same = global <4 x float> splat (float 2.000000e+00)
@unknown = external global %hidden
@field = global ptr getelementptr nusw nuw inrange(-4, 8) (%pair, ptr @nested, i64 0, i32 1)
@fields = global <2 x ptr> getelementptr (%pair, ptr @nested, <2 x i64> <i64 0, i64 1>, i32 1)
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @byte to i64), i64 ptrtoaddr (ptr @wide to i64)) to i32)
@folded = global i32 5
@made = global ptr inttoptr (i64 16 to ptr)
@lane = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @byte to i64) to <2 x i32>), i32 0)
@signed = global ptr ptrauth (ptr @byte, i32 2, i64 7, ptr @signed)
@wrapped = global [2 x ptr] [ptr dso_local_equivalent @labels, ptr no_cfi @labels]
@targets = global [2 x ptr] [ptr blockaddress(@labels, %2), ptr blockaddress(@labels, %"a b")]

declare target("spirv.Image", float, 1, 0) @image(<vscale x 2 x i64>, ptr addrspace(7))

define void @labels(ptr %0) {
  indirectbr ptr %0, [label %2, label %"a b"]

2:                                                ; preds = %1
  ret void

"a b":                                            ; preds = %1
  ret void
}
