; clave: build -O0
source_filename = "caf\C3\A9.c"
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128-G1-A5"
target triple = "x86_64-unknown-linux-gnu"
module asm ".globl entry"
module asm "entry: jmp helper"

$any = comdat any
$"odd name" = comdat nodeduplicate
$unused = comdat largest

@0 = private constant i8 1
@"" = internal global i8 2
@7 = global ptr @1
@"7" = global ptr @7
@any = linkonce_odr hidden unnamed_addr global i32 0, comdat, align 4
@tls = thread_local(initialexec) local_unnamed_addr addrspace("G") externally_initialized global i32 1
@outside = external dllimport global i32, no_sanitize_address, sanitize_address_dyninit
@maybe = extern_weak thread_local global i32
@placed = weak protected global i32 0, section ".data.a", partition "p", code_model "large", comdat($"odd name"), !type !0, !type !1 #0
@shared = common dso_local global [4 x i8] zeroinitializer
@llvm.used = appending global [1 x ptr] [ptr @any], section "llvm.metadata"

@alias = weak_odr dllexport alias i32, ptr @any, partition "p"
@inside = internal alias i8, getelementptr inbounds (i8, ptr @any, i64 1)
@cast = alias i32, addrspacecast (ptr @any to ptr addrspace(3))
@far = global ptr addrspace(3) @cast
@chosen = ifunc void (), ptr @resolver

declare !kind !0 extern_weak cc 10 void @declared(ptr inreg, ...) addrspace(2)
declare riscv_vls_cc(64) void @vectors()
declare cc8 noundef range(i8 -1, 5) i8 @narrow(i8 signext returned, float nofpclass(pinf nan nzero))
declare noalias ptr @allocate(i64 allocalign, i64) allockind("zeroed,alloc") allocsize(1, 0) "alloc-family"="c"
declare void @pointers(ptr sret({ i8 }) align(8), ptr byval(i64) alignstack(8), ptr dereferenceable_or_null(4) "a"="b")
declare void @captured(ptr captures(provenance, ret: address_is_null), ptr writable initializes((0, 4), (8, 12)))
declare void @effects() memory(read, argmem: readwrite, errnomem: none) uwtable(sync) vscale_range(2) #1 #9

define internal ptr @resolver() unnamed_addr section ".text.r" comdat($any) align 16 gc "shadow-stack" {
  ret ptr null
}

define internal void @helper() #2 prefix { i32, i8 } { i32 1, i8 2 } prologue i8 144 personality ptr @resolver !kind !{} {
  %slot = alloca i64, addrspace("A")
  call cc 10 addrspace(2) void (ptr, ...) @declared(ptr inreg null, i32 1)
  ret void
}

attributes #0 = { "bss-section"="zeros" }
attributes #1 = { nounwind }
attributes #1 = { alignstack=16 "key" }
attributes #2 = { noinline cold }

!0 = !{i64 0, !"first"}
!1 = !{i64 8, !"second"}
