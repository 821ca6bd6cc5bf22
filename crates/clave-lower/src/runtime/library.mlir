// What MLIR's mlir_c_runner_utils and mlir_runner_utils define, under names that start with
// `clave.`. `!index` is the target's integer for an index.

!unranked = !llvm.struct<(!index, ptr)>
// The sizes, and then the strides, follow the offset.
!descriptor = !llvm.struct<(ptr, ptr, !index, array<0 x !index>)>
!printf = !llvm.func<i32 (ptr, ...)>
// Seconds, and a fraction of one.
!time = !llvm.struct<(!index, !index)>

llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.signed("%lld\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.unsigned("%llu\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.float("%g\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.text("%s\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.open("( \00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.close(" )\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.comma(", \00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.newline("\0A\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.complex("(%g,%g)\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.flops("%f GFLOPS\0A\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.heading("Unranked Memref base@ = %p rank = %lld offset = %lld sizes = [\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.strides("] strides = [\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.data("] data = \0A\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.spaces("%*s\00")
llvm.mlir.global linkonce_odr hidden unnamed_addr constant @clave.format.empty("\00")

// Scalars

llvm.func linkonce_odr hidden @clave.printI64(%value: i64) {
  %format = llvm.mlir.addressof @clave.format.signed : !llvm.ptr
  llvm.call @printf(%format, %value) vararg(!printf) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.printU64(%value: i64) {
  %format = llvm.mlir.addressof @clave.format.unsigned : !llvm.ptr
  llvm.call @printf(%format, %value) vararg(!printf) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.printF64(%value: f64) {
  %format = llvm.mlir.addressof @clave.format.float : !llvm.ptr
  llvm.call @printf(%format, %value) vararg(!printf) : (!llvm.ptr, f64) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.printString(%value: !llvm.ptr) {
  %format = llvm.mlir.addressof @clave.format.text : !llvm.ptr
  llvm.call @printf(%format, %value) vararg(!printf) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.printOpen() {
  %format = llvm.mlir.addressof @clave.format.open : !llvm.ptr
  llvm.call @printf(%format) vararg(!printf) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.printClose() {
  %format = llvm.mlir.addressof @clave.format.close : !llvm.ptr
  llvm.call @printf(%format) vararg(!printf) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.printComma() {
  %format = llvm.mlir.addressof @clave.format.comma : !llvm.ptr
  llvm.call @printf(%format) vararg(!printf) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.printNewline() {
  %format = llvm.mlir.addressof @clave.format.newline : !llvm.ptr
  llvm.call @printf(%format) vararg(!printf) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.printF32(%value: f32) {
  %wide = llvm.fpext %value : f32 to f64
  llvm.call @clave.printF64(%wide) : (f64) -> ()
  llvm.return
}

llvm.func linkonce_odr hidden @clave.print_i16(%value: i16) {
  %wide = llvm.sext %value : i16 to i64
  llvm.call @clave.printI64(%wide) : (i64) -> ()
  llvm.return
}

llvm.func linkonce_odr hidden @clave.print_i32(%value: i32) {
  %wide = llvm.sext %value : i32 to i64
  llvm.call @clave.printI64(%wide) : (i64) -> ()
  llvm.return
}

llvm.func linkonce_odr hidden @clave.print_index(%value: !index) {
  %index = arith.index_castui %value : !index to index
  %wide = arith.index_castui %index : index to i64
  llvm.call @clave.printU64(%wide) : (i64) -> ()
  llvm.return
}

llvm.func linkonce_odr hidden @clave.printF16(%bits: i16) {
  %value = llvm.bitcast %bits : i16 to f16
  %wide = llvm.fpext %value : f16 to f32
  llvm.call @clave.printF32(%wide) : (f32) -> ()
  llvm.return
}

llvm.func linkonce_odr hidden @clave.printBF16(%bits: i16) {
  %value = llvm.bitcast %bits : i16 to bf16
  %wide = llvm.fpext %value : bf16 to f32
  llvm.call @clave.printF32(%wide) : (f32) -> ()
  llvm.return
}

llvm.func linkonce_odr hidden @clave.print_character(%value: i8) {
  %code = llvm.zext %value : i8 to i32
  llvm.call @putchar(%code) : (i32) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.print_complex64(%value: vector<2xf64>) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %real = llvm.extractelement %value[%0 : i32] : vector<2xf64>
  %imaginary = llvm.extractelement %value[%1 : i32] : vector<2xf64>
  %format = llvm.mlir.addressof @clave.format.complex : !llvm.ptr
  llvm.call @printf(%format, %real, %imaginary) vararg(!printf) : (!llvm.ptr, f64, f64) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.print_complex32(%value: vector<2xf32>) {
  %wide = llvm.fpext %value : vector<2xf32> to vector<2xf64>
  llvm.call @clave.print_complex64(%wide) : (vector<2xf64>) -> ()
  llvm.return
}

// Time

llvm.func linkonce_odr hidden @clave.printFlops(%flops: f64) {
  %error_stream = arith.constant 2 : i32
  %giga = arith.constant 1.0e9 : f64
  %scaled = llvm.fdiv %flops, %giga : f64
  %format = llvm.mlir.addressof @clave.format.flops : !llvm.ptr
  llvm.call @dprintf(%error_stream, %format, %scaled) vararg(!llvm.func<i32 (i32, ptr, ...)>)
    : (i32, !llvm.ptr, f64) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.nanoseconds(%clock: i32) -> i64 {
  %one = arith.constant 1 : i32
  %slot = llvm.alloca %one x !time : (i32) -> !llvm.ptr
  llvm.call @clock_gettime(%clock, %slot) : (i32, !llvm.ptr) -> i32
  %time = llvm.load %slot : !llvm.ptr -> !time
  %seconds = llvm.extractvalue %time[0] : !time
  %fraction = llvm.extractvalue %time[1] : !time
  %wide_seconds = llvm.call @clave.widen(%seconds) : (!index) -> i64
  %wide_fraction = llvm.call @clave.widen(%fraction) : (!index) -> i64
  %giga = arith.constant 1000000000 : i64
  %whole = llvm.mul %wide_seconds, %giga : i64
  %sum = llvm.add %whole, %wide_fraction : i64
  llvm.return %sum : i64
}

llvm.func linkonce_odr hidden @clave.rtclock() -> f64 {
  %real_time = arith.constant 0 : i32
  %nanoseconds = llvm.call @clave.nanoseconds(%real_time) : (i32) -> i64
  %count = llvm.sitofp %nanoseconds : i64 to f64
  %giga = arith.constant 1.0e9 : f64
  %seconds = llvm.fdiv %count, %giga : f64
  llvm.return %seconds : f64
}

llvm.func linkonce_odr hidden @clave._mlir_ciface_nanoTime() -> i64 {
  %real_time = arith.constant 0 : i32
  %nanoseconds = llvm.call @clave.nanoseconds(%real_time) : (i32) -> i64
  llvm.return %nanoseconds : i64
}

llvm.func linkonce_odr hidden @clave.widen(%value: !index) -> i64 {
  %index = arith.index_cast %value : !index to index
  %wide = arith.index_cast %index : index to i64
  llvm.return %wide : i64
}

// Buffers

llvm.func linkonce_odr hidden @clave.print_buffer(%rank: !index, %descriptor: !llvm.ptr, %print: !llvm.ptr) {
  %zero = arith.constant 0 : !index
  %one = arith.constant 1 : !index
  %head = llvm.load %descriptor : !llvm.ptr -> !descriptor
  %base = llvm.extractvalue %head[1] : !descriptor
  %offset = llvm.extractvalue %head[2] : !descriptor
  %sizes = llvm.getelementptr %descriptor[0, 3] : (!llvm.ptr) -> !llvm.ptr, !descriptor
  %strides = llvm.getelementptr %sizes[%rank] : (!llvm.ptr, !index) -> !llvm.ptr, !index
  %wide_rank = llvm.call @clave.widen(%rank) : (!index) -> i64
  %wide_offset = llvm.call @clave.widen(%offset) : (!index) -> i64
  %heading = llvm.mlir.addressof @clave.format.heading : !llvm.ptr
  llvm.call @printf(%heading, %base, %wide_rank, %wide_offset) vararg(!printf) : (!llvm.ptr, !llvm.ptr, i64, i64) -> i32
  llvm.call @clave.print_list(%sizes, %rank) : (!llvm.ptr, !index) -> ()
  %between = llvm.mlir.addressof @clave.format.strides : !llvm.ptr
  llvm.call @printf(%between) vararg(!printf) : (!llvm.ptr) -> i32
  llvm.call @clave.print_list(%strides, %rank) : (!llvm.ptr, !index) -> ()
  %data = llvm.mlir.addressof @clave.format.data : !llvm.ptr
  llvm.call @printf(%data) vararg(!printf) : (!llvm.ptr) -> i32
  %is_scalar = llvm.icmp "eq" %rank, %zero : !index
  %open = arith.constant 91 : i8
  %close = arith.constant 93 : i8
  scf.if %is_scalar {
    llvm.call @clave.print_character(%open) : (i8) -> ()
  }
  %depth = arith.constant 1 : i32
  llvm.call @clave.print_rows(%base, %offset, %rank, %sizes, %strides, %depth, %print)
    : (!llvm.ptr, !index, !index, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
  scf.if %is_scalar {
    llvm.call @clave.print_character(%close) : (i8) -> ()
  }
  llvm.call @clave.printNewline() : () -> ()
  %all_streams = llvm.mlir.zero : !llvm.ptr
  llvm.call @fflush(%all_streams) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func linkonce_odr hidden @clave.print_list(%numbers: !llvm.ptr, %count: !index) {
  %zero = arith.constant 0 : !index
  %one = arith.constant 1 : !index
  scf.for %i = %zero to %count step %one : !index {
    %is_later = llvm.icmp "ne" %i, %zero : !index
    scf.if %is_later {
      llvm.call @clave.printComma() : () -> ()
    }
    %address = llvm.getelementptr %numbers[%i] : (!llvm.ptr, !index) -> !llvm.ptr, !index
    %number = llvm.load %address : !llvm.ptr -> !index
    %wide = llvm.call @clave.widen(%number) : (!index) -> i64
    llvm.call @clave.printI64(%wide) : (i64) -> ()
  }
  llvm.return
}

// Prints the last `%rank` dimensions. Each item but the first is indented by `%depth`.
llvm.func linkonce_odr hidden @clave.print_rows(
  %base: !llvm.ptr, %offset: !index, %rank: !index, %sizes: !llvm.ptr, %strides: !llvm.ptr,
  %depth: i32, %print: !llvm.ptr
) {
  %zero = arith.constant 0 : !index
  %one = arith.constant 1 : !index
  %is_element = llvm.icmp "eq" %rank, %zero : !index
  scf.if %is_element {
    llvm.call %print(%base, %offset) : !llvm.ptr, (!llvm.ptr, !index) -> ()
  } else {
    %size = llvm.load %sizes : !llvm.ptr -> !index
    %stride = llvm.load %strides : !llvm.ptr -> !index
    %inner_rank = llvm.sub %rank, %one : !index
    %inner_sizes = llvm.getelementptr %sizes[1] : (!llvm.ptr) -> !llvm.ptr, !index
    %inner_strides = llvm.getelementptr %strides[1] : (!llvm.ptr) -> !llvm.ptr, !index
    %level = arith.constant 1 : i32
    %inner_depth = llvm.add %depth, %level : i32
    %open = arith.constant 91 : i8
    llvm.call @clave.print_character(%open) : (i8) -> ()
    scf.for %i = %zero to %size step %one : !index {
      %is_later = llvm.icmp "ne" %i, %zero : !index
      scf.if %is_later {
        llvm.call @clave.printComma() : () -> ()
        %has_rows = llvm.icmp "ne" %inner_rank, %zero : !index
        scf.if %has_rows {
          llvm.call @clave.printNewline() : () -> ()
        }
        %format = llvm.mlir.addressof @clave.format.spaces : !llvm.ptr
        %empty = llvm.mlir.addressof @clave.format.empty : !llvm.ptr
        llvm.call @printf(%format, %depth, %empty) vararg(!printf) : (!llvm.ptr, i32, !llvm.ptr) -> i32
      }
      %step = llvm.mul %i, %stride : !index
      %inner_offset = llvm.add %offset, %step : !index
      llvm.call @clave.print_rows(
        %base, %inner_offset, %inner_rank, %inner_sizes, %inner_strides, %inner_depth, %print
      ) : (!llvm.ptr, !index, !index, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
    }
    %close = arith.constant 93 : i8
    llvm.call @clave.print_character(%close) : (i8) -> ()
  }
  llvm.return
}

// Copies element by element. The number of each is taken apart into its indices.
llvm.func linkonce_odr hidden @clave.memrefCopy(%element_size: !index, %source: !llvm.ptr, %target: !llvm.ptr) {
  %zero = arith.constant 0 : !index
  %one = arith.constant 1 : !index
  %from_buffer = llvm.load %source : !llvm.ptr -> !unranked
  %from = llvm.extractvalue %from_buffer[1] : !unranked
  %to_buffer = llvm.load %target : !llvm.ptr -> !unranked
  %to = llvm.extractvalue %to_buffer[1] : !unranked
  %rank = llvm.extractvalue %from_buffer[0] : !unranked
  %from_head = llvm.load %from : !llvm.ptr -> !descriptor
  %from_base = llvm.extractvalue %from_head[1] : !descriptor
  %from_offset = llvm.extractvalue %from_head[2] : !descriptor
  %from_sizes = llvm.getelementptr %from[0, 3] : (!llvm.ptr) -> !llvm.ptr, !descriptor
  %from_strides = llvm.getelementptr %from_sizes[%rank] : (!llvm.ptr, !index) -> !llvm.ptr, !index
  %to_head = llvm.load %to : !llvm.ptr -> !descriptor
  %to_base = llvm.extractvalue %to_head[1] : !descriptor
  %to_offset = llvm.extractvalue %to_head[2] : !descriptor
  %to_sizes = llvm.getelementptr %to[0, 3] : (!llvm.ptr) -> !llvm.ptr, !descriptor
  %to_strides = llvm.getelementptr %to_sizes[%rank] : (!llvm.ptr, !index) -> !llvm.ptr, !index
  %count = scf.for %dimension = %zero to %rank step %one iter_args(%product = %one) -> !index : !index {
    %size = llvm.call @clave.number_at(%from_sizes, %dimension) : (!llvm.ptr, !index) -> !index
    %next = llvm.mul %product, %size : !index
    scf.yield %next : !index
  }
  scf.for %number = %zero to %count step %one : !index {
    %from_address = llvm.call @clave.locate(%number, %rank, %from_offset, %from_sizes, %from_strides)
      : (!index, !index, !index, !llvm.ptr, !llvm.ptr) -> !index
    %to_address = llvm.call @clave.locate(%number, %rank, %to_offset, %to_sizes, %to_strides)
      : (!index, !index, !index, !llvm.ptr, !llvm.ptr) -> !index
    %from_bytes = llvm.mul %from_address, %element_size : !index
    %to_bytes = llvm.mul %to_address, %element_size : !index
    %read = llvm.getelementptr %from_base[%from_bytes] : (!llvm.ptr, !index) -> !llvm.ptr, i8
    %written = llvm.getelementptr %to_base[%to_bytes] : (!llvm.ptr, !index) -> !llvm.ptr, i8
    llvm.call @memmove(%written, %read, %element_size) : (!llvm.ptr, !llvm.ptr, !index) -> !llvm.ptr
  }
  llvm.return
}

// The offset of the element that comes `%number`th in row-major order.
llvm.func linkonce_odr hidden @clave.locate(
  %number: !index, %rank: !index, %start: !index, %sizes: !llvm.ptr, %strides: !llvm.ptr
) -> !index {
  %zero = arith.constant 0 : !index
  %one = arith.constant 1 : !index
  %last = llvm.sub %rank, %one : !index
  %found:2 = scf.for %i = %zero to %rank step %one
      iter_args(%offset = %start, %rest = %number) -> (!index, !index) : !index {
    %dimension = llvm.sub %last, %i : !index
    %size = llvm.call @clave.number_at(%sizes, %dimension) : (!llvm.ptr, !index) -> !index
    %stride = llvm.call @clave.number_at(%strides, %dimension) : (!llvm.ptr, !index) -> !index
    %position = llvm.urem %rest, %size : !index
    %outer = llvm.udiv %rest, %size : !index
    %step = llvm.mul %position, %stride : !index
    %next = llvm.add %offset, %step : !index
    scf.yield %next, %outer : !index, !index
  }
  llvm.return %found#0 : !index
}

llvm.func linkonce_odr hidden @clave.number_at(%numbers: !llvm.ptr, %position: !index) -> !index {
  %address = llvm.getelementptr %numbers[%position] : (!llvm.ptr, !index) -> !llvm.ptr, !index
  %number = llvm.load %address : !llvm.ptr -> !index
  llvm.return %number : !index
}
