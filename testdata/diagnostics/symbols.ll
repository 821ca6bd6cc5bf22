; clave: check
$group = comdat any

@elsewhere = external global i32
@shared = common global i32 1
@single = appending global i32 0
@grouped = external global i32, comdat($group)
@imported = dllimport global i32 0
@scaling = global <vscale x 2 x i32> zeroinitializer
@llvm.used = appending global [1 x ptr] [ptr null]
@llvm.global_ctors = appending global [0 x { i32, ptr }] zeroinitializer
@nickname = alias i32, ptr @elsewhere
@picked = ifunc void (), ptr @elsewhere

declare void @takes_a_token(token)
declare fastcc void @variadic(...)

define void @llvm.homemade() {
  ret void
}
