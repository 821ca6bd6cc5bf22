//! Which function lowers each operation of the built-in dialects.

use std::sync::LazyLock;

use clave_ir::Opcode;
use clave_ir::lower::Emitter;
use rustc_hash::FxHashMap;

use crate::memref::{access, allocation, copy, globals, metadata, views};
use crate::query::Outcome;
use crate::{arith, casts, control, functions, math};

pub(crate) type Lowering = fn(&mut Emitter<'_>) -> Outcome;

/// The operations that have an opcode of a dialect. Those of `math` have a table of their own.
static BY_NAME: &[(&str, Lowering)] = &[
    ("arith.addui_extended", arith::add_with_carry),
    ("arith.bitcast", arith::bitcast),
    ("arith.mulsi_extended", |emitter| arith::wide_product(emitter, Opcode::SExt)),
    ("arith.mului_extended", |emitter| arith::wide_product(emitter, Opcode::ZExt)),
    ("arith.truncf", arith::round_to_narrower),
    ("builtin.unrealized_conversion_cast", casts::lower_cast),
    ("cf.assert", control::assertion),
    ("index.sizeof", arith::index_width),
    ("memref.alloca_scope", control::stack_scope),
    ("memref.assume_alignment", views::identity),
    ("memref.atomic_rmw", access::atomic_update),
    ("memref.cast", views::cast),
    ("memref.collapse_shape", |emitter| views::derive(emitter, views::collapse)),
    ("memref.copy", copy::copy),
    ("memref.dealloc", allocation::deallocate),
    ("memref.dim", metadata::extent),
    ("memref.distinct_objects", views::identity),
    ("memref.expand_shape", |emitter| views::derive(emitter, views::expand)),
    ("memref.extract_aligned_pointer_as_index", metadata::aligned_address),
    ("memref.extract_strided_metadata", metadata::strided_metadata),
    ("memref.generic_atomic_rmw", access::generic_atomic_update),
    ("memref.get_global", globals::address),
    ("memref.memory_space_cast", views::cast_space),
    ("memref.prefetch", access::prefetch),
    ("memref.rank", metadata::rank),
    ("memref.realloc", allocation::reallocate),
    ("memref.reinterpret_cast", views::reinterpret),
    ("memref.reshape", views::reshape),
    ("memref.subview", |emitter| views::derive(emitter, views::subview)),
    ("memref.transpose", |emitter| views::derive(emitter, views::transpose)),
    ("memref.view", views::view),
    ("scf.forall", control::for_all),
    ("scf.parallel", control::parallel),
];

/// The opcode of an operation that `clave-mlir` defines.
pub(crate) fn built_in(name: &str) -> Opcode {
    clave_mlir::opcode(name).expect("the operation is built in")
}

/// How an operation with this opcode is lowered where it stands in a block. Nothing if LLVM has it,
/// if it is structured control flow, or if it is not known here.
pub(crate) fn lowering(opcode: Opcode) -> Option<Lowering> {
    static BY_OPCODE: LazyLock<FxHashMap<Opcode, Lowering>> = LazyLock::new(|| {
        BY_NAME.iter().map(|&(name, lowering)| (built_in(name), lowering)).collect()
    });
    Some(match opcode {
        Opcode::Return => functions::lower_return,
        Opcode::Call | Opcode::Invoke => functions::lower_call,
        Opcode::CeilUDiv | Opcode::CeilSDiv | Opcode::FloorSDiv => arith::expand_division,
        Opcode::IndexCast => |emitter| arith::cast_index(emitter, Opcode::SExt),
        Opcode::IndexCastUnsigned => |emitter| arith::cast_index(emitter, Opcode::ZExt),
        Opcode::MemRefAlloca | Opcode::MemRefAlloc => allocation::allocate,
        Opcode::MemRefDealloc => allocation::deallocate,
        Opcode::MemRefLoad => access::load,
        Opcode::MemRefStore => access::store,
        Opcode::Dialect(_) if opcode.info().mlir.starts_with("math.") => math::lower,
        Opcode::Dialect(_) => *BY_OPCODE.get(&opcode)?,
        _ => return None,
    })
}
