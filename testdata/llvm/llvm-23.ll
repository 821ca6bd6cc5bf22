; clave: build -O0
module asm(target_features: "+sse2", target_cpu: "x86-64")
    "nop"
    "ret"

@words = global [6 x float] [float 1.100000e+00, float +inf, float -qnan, float +nan(0x5), float +snan(0x1), float 0x1.8p1]
@rounded = global { half, float, x86_fp80 } { half 0.1, float 0.1, x86_fp80 1.100000e+00 }
@bits = global { float, double, fp128, ppc_fp128 } { float f0x00000001, double f0x43F0000000000000, fp128 f0x3FFF0000000000000000000000000001, ppc_fp128 f0x00000000000000013FF0000000000000 }
@nulls = global <2 x ptr> splat (ptr null)

define float @convert(i32 %n, ptr dead_on_return(8) %p) #0 prefalign(16) {
  %f = uitofp nnan nneg i32 %n to float
  %old = atomicrmw fmaximumnum ptr %p, float %f monotonic, align 4
  ret float %old
}

attributes #0 = { flatten noipa nooutline denormal_fpenv(preservesign|ieee, float: dynamic) memory(readwrite, target_mem: none) }
