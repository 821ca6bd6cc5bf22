//! Lowers those operations of the built-in dialects that have no opcode of their own.
//!
//! Each function gives `None` if it has left its operation alone, which the LLVM printer then
//! reports.

use clave_ir::lower::{Emitter, Parts, TypeLowering};
use clave_ir::{Attr, Declarations, Dialect, Name, Opcode, Type, TypeKind, Value};

use crate::llvm::intrinsics;
use crate::memref::{self, atomics};
use crate::{control, math};
use clave_mlir::attributes::{self, ints, property};
use clave_mlir::types::{self, DYNAMIC, Extents, Shaped};

/// Lowers the built-in types that the IR has no kind for. It defines no operations.
pub static BUILT_IN_TYPES: Dialect =
    Dialect { name: "builtin", ops: &[], interfaces: &[&TypeLowering(lower_type)] };

fn lower_type(ty: Type, _: &dyn Declarations) -> Option<Type> {
    if let TypeKind::MemRef { layout: Some(layout), .. } = ty.kind() {
        let shaped = Shaped::of(ty).filter(|_| attributes::as_strided(layout).is_none())?;
        let (strides, offset) = shaped.strides()?;
        let layout = Some(attributes::strided(&strides, offset));
        return Some(Shaped { layout, ..shaped }.to_type());
    }
    match types::complex_part(ty) {
        Some(part) => Some(Type::structure(&[part, part])),
        None => types::width(ty).filter(|&width| width > 0).map(Type::int),
    }
}

/// Lowers the operation called `name`.
pub(crate) fn lower(emitter: &mut Emitter<'_>, name: &str) -> Option<()> {
    let (dialect, word) = name.split_once('.')?;
    match (dialect, word) {
        ("memref", "global") => memref::global(emitter),
        _ if emitter.block_of(emitter.op).is_none() => None,
        ("math", "ipowi") => math::integer_power(emitter),
        ("math", _) => math::math(emitter, word),
        ("arith", "addui_extended") => math::add_with_carry(emitter),
        ("arith", "mului_extended") => math::wide_product(emitter, Opcode::ZExt),
        ("arith", "mulsi_extended") => math::wide_product(emitter, Opcode::SExt),
        ("llvm", _) => intrinsics::lower(emitter, word.strip_prefix("intr.")?),
        ("index", "sizeof") => math::index_width(emitter),

        ("cf", "assert") => control::assertion(emitter),
        ("scf", "parallel") => control::parallel(emitter),
        ("scf", "forall") => control::for_all(emitter),
        ("memref", "alloca_scope") => control::stack_scope(emitter),
        ("memref", "atomic_rmw") => atomics::update(emitter),
        ("memref", "generic_atomic_rmw") => atomics::generic_update(emitter),
        ("memref", _) => memref::lower(emitter, word),
        _ => None,
    }
}

pub(crate) fn get(emitter: &Emitter<'_>, name: &str) -> Option<Attr> {
    property(emitter, emitter.op, Name::new(name))
}

/// The indices that the property `name` lists, with the next of `dynamic` for each that is not a
/// number.
pub(crate) fn mixed(
    emitter: &mut Emitter<'_>,
    name: &str,
    dynamic: &mut impl Iterator<Item = Value>,
) -> Option<Parts> {
    let numbers: Extents = ints(get(emitter, name)?);
    numbers
        .iter()
        .map(|&number| if number == DYNAMIC { dynamic.next() } else { Some(emitter.index(number)) })
        .collect()
}

/// Replaces the operation with the one value that stands for it.
pub(crate) fn finish(emitter: &mut Emitter<'_>, value: Value) -> Option<()> {
    emitter.replace(&[value]);
    Some(())
}
