// clave: build -O0
!pair = !llvm.struct<"pair", packed (i32, array<2 x ptr<1>>)>

module attributes {llvm.data_layout = "e-i64:64"} {
  llvm.mlir.global private unnamed_addr constant @format("%d\n\00") {alignment = 1}
  llvm.mlir.global weak hidden thread_local @counter(0 : i32) {section = ".data"} : i32
  llvm.mlir.global @elsewhere() {addr_space = 1 : i32} : f64
  llvm.mlir.global internal @pointer() : !llvm.ptr {
    %0 = llvm.mlir.addressof @counter : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.func @printf(!llvm.ptr {llvm.noundef}, ...) -> (i32 {llvm.signext})

  llvm.func internal fastcc @memory(%p: !llvm.ptr, %i: i32) -> i32 attributes {no_unwind, target_cpu = "x86-64"} {
    %one = llvm.mlir.constant(1 : index) : i64
    %slot = llvm.alloca %one x !pair {alignment = 8} : (i64) -> !llvm.ptr
    %field = llvm.getelementptr inbounds|nuw %slot[%i, 1, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !pair
    %0 = llvm.load volatile %p atomic syncscope("agent") acquire {alignment = 4} : !llvm.ptr -> i32
    llvm.store %0, %slot {nontemporal} : i32, !llvm.ptr
    %1 = llvm.atomicrmw _xor %p, %i seq_cst : !llvm.ptr, i32
    %2 = llvm.cmpxchg weak %p, %0, %1 acq_rel monotonic : !llvm.ptr, i32
    llvm.fence release
    %3 = llvm.extractvalue %2[1] : !llvm.struct<(i32, i1)>
    %4 = llvm.insertvalue %i, %2[0] : !llvm.struct<(i32, i1)>
    %5 = llvm.call tail @printf(%p, %i) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.noundef}, i32) -> i32
    llvm.call %p() : !llvm.ptr, () -> ()
    llvm.cond_br %3, ^again, ^done(%5 : i32)
  ^again:
    llvm.switch %i : i32, ^done(%0 : i32) [-1: ^again, 2: ^never]
  ^never:
    llvm.unreachable
  ^done(%result: i32):
    llvm.return %result : i32
  }

  llvm.func @arithmetic(%i: i32, %x: f32, %v: vector<2xi32>) {
    %0 = llvm.add %i, %i overflow<nsw, nuw> : i32
    %1 = llvm.ashr exact %i, %i : i32
    %2 = llvm.or disjoint %i, %i : i32
    %3 = llvm.fmul %x, %x {fastmathFlags = #llvm.fastmath<contract, afn>} : f32
    %4 = llvm.fcmp "_true" %x, %x : f32
    %5 = llvm.zext nneg %i : i32 to i64
    %6 = llvm.inttoptr %5 : i64 to !llvm.ptr
    %null = llvm.mlir.zero : !llvm.ptr
    %7 = llvm.icmp "eq" %6, %null : !llvm.ptr
    %zero = llvm.mlir.zero : i32
    %8 = llvm.select %7, %i, %zero : i1, i32
    %undef = llvm.mlir.undef : vector<2xi32>
    %9 = llvm.insertelement %i, %undef[%zero : i32] : vector<2xi32>
    %10 = llvm.shufflevector %v, %9 [3, -1, 0] : vector<2xi32>
    %11 = llvm.intr.umax(%i, %i) : (i32, i32) -> i32
    %12 = "llvm.intr.abs"(%i) <{is_int_min_poison = true}> : (i32) -> i32
    llvm.return
  }
}
