; ModuleID = '<stdin>'
source_filename = "caf\C3\A9.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-n8:16:32:64-S128-G1-A5"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl entry"
module asm "entry: jmp helper"

$any = comdat any

$"odd name" = comdat nodeduplicate

@0 = private constant i8 1
@1 = internal global i8 2
@2 = global ptr @1
@"7" = global ptr @2
@any = linkonce_odr hidden unnamed_addr global i32 0, comdat, align 4
@tls = thread_local(initialexec) local_unnamed_addr addrspace(1) externally_initialized global i32 1
@outside = external dllimport global i32, no_sanitize_address, sanitize_address_dyninit
@maybe = extern_weak thread_local global i32
@placed = weak protected global i32 0, section ".data.a", partition "p", code_model "large", comdat($"odd name"), !type !0, !type !1 #0
@shared = common dso_local global [4 x i8] zeroinitializer
@llvm.used = appending global [1 x ptr] [ptr @any], section "llvm.metadata"
@far = global ptr addrspace(3) @cast

@alias = weak_odr dllexport alias i32, ptr @any, partition "p"
@inside = internal alias i8, getelementptr inbounds (i8, ptr @any, i64 1)
@cast = alias i32, addrspacecast (ptr @any to ptr addrspace(3))

@chosen = ifunc void (), ptr @resolver

declare !kind !0 extern_weak ghccc void @declared(ptr inreg, ...) addrspace(2)

declare riscv_vls_cc(64) void @vectors()

declare fastcc noundef range(i8 -1, 5) i8 @narrow(i8 returned signext, float nofpclass(nan pinf nzero))

; Function Attrs: allockind("alloc,zeroed") allocsize(1,0)
declare noalias ptr @allocate(i64 allocalign, i64) #1

declare void @pointers(ptr sret({ i8 }) align 8, ptr byval(i64) alignstack(8), ptr dereferenceable_or_null(4) "a"="b")

declare void @captured(ptr captures(provenance, ret: address_is_null), ptr writable initializes((0, 4), (8, 12)))

; Function Attrs: memory(read, argmem: readwrite, errnomem: none) alignstack(16) uwtable(sync) vscale_range(2,2)
declare void @effects() #2

define internal ptr @resolver() unnamed_addr section ".text.r" comdat($any) align 16 gc "shadow-stack" {
  ret ptr null
}

; Function Attrs: cold noinline
define internal void @helper() #3 prefix { i32, i8 } { i32 1, i8 2 } prologue i8 -112 personality ptr @resolver !kind !2 {
  %slot = alloca i64, align 8, addrspace(5)
  call ghccc addrspace(2) void (ptr, ...) @declared(ptr inreg null, i32 1)
  ret void
}

attributes #0 = { "bss-section"="zeros" }
attributes #1 = { allockind("alloc,zeroed") allocsize(1,0) "alloc-family"="c" }
attributes #2 = { memory(read, argmem: readwrite, errnomem: none) alignstack=16 uwtable(sync) vscale_range(2,2) "key" }
attributes #3 = { cold noinline }

!0 = !{i64 0, !"first"}
!1 = !{i64 8, !"second"}
!2 = !{}
