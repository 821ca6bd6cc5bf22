//! Which types each cast converts between.

use std::cmp::Ordering;

use super::expect::{is_foreign, lanes};
use super::{Check, Verifier};
use crate::{Op, Opcode, Type, TypeKind};

impl Verifier<'_> {
    pub(super) fn check_cast(&self, op: Op) -> Check {
        let [value] = self.operands(op)?;
        let from = self.body.type_of(value);
        let to = self.result_type(op)?;
        let Some(rule) = cast_fault(self.body.opcode(op), from, to) else { return Ok(()) };
        let complaint = format!("cannot convert {} to {}", self.quoted(from), self.quoted(to));
        let error = self.fault("clave::cast", op, complaint).help(format!("it converts {rule}"));
        Err(self.with_definition(error, value, format!("defined as {}", self.quoted(from))))
    }
}

/// What the cast `opcode` converts, if that is not `from` to `to`. Types that only a format
/// understands pass.
pub fn cast_fault(opcode: Opcode, from: Type, to: Type) -> Option<&'static str> {
    use Ordering::{Greater, Less};
    use TypeKind::{Float, Index, Int, MemRef, Pointer};
    let kinds = (from.scalar().kind(), to.scalar().kind());
    let order = primitive_width(from.scalar()).cmp(&primitive_width(to.scalar()));
    let (holds, rule) = match opcode {
        Opcode::Trunc => {
            (matches!((kinds, order), ((Int(_), Int(_)), Greater)), "an integer to a narrower one")
        }
        Opcode::ZExt | Opcode::SExt => {
            (matches!((kinds, order), ((Int(_), Int(_)), Less)), "an integer to a wider one")
        }
        Opcode::FloatTrunc => {
            (matches!((kinds, order), ((Float(_), Float(_)), Greater)), "a float to a narrower one")
        }
        Opcode::FloatExt => {
            (matches!((kinds, order), ((Float(_), Float(_)), Less)), "a float to a wider one")
        }
        Opcode::FloatToUnsigned | Opcode::FloatToSigned => {
            (matches!(kinds, (Float(_), Int(_))), "a float to an integer")
        }
        Opcode::UnsignedToFloat | Opcode::SignedToFloat => {
            (matches!(kinds, (Int(_), Float(_))), "an integer to a float")
        }
        Opcode::PointerToInt | Opcode::PointerToAddress => {
            (matches!(kinds, (Pointer(_), Int(_))), "a pointer to an integer")
        }
        Opcode::IntToPointer => (matches!(kinds, (Int(_), Pointer(_))), "an integer to a pointer"),
        Opcode::AddressSpaceCast => (
            matches!(kinds, (Pointer(from), Pointer(to)) if from != to),
            "a pointer to one in another address space",
        ),
        Opcode::IndexCast | Opcode::IndexCastUnsigned => (
            matches!(kinds, (Index, Int(_)) | (Int(_), Index) | (MemRef { .. }, MemRef { .. })),
            "between `index` and an integer",
        ),
        Opcode::Bitcast => (
            has_same_bits(from, to),
            "between numbers of one size, or between pointers of one address space",
        ),
        _ => return None,
    };
    if !holds {
        return if is_foreign(from) || is_foreign(to) { None } else { Some(rule) };
    }
    if opcode != Opcode::Bitcast && lanes(from) != lanes(to) {
        return Some("lane by lane, so both types need the same number of lanes");
    }
    None
}

fn has_same_bits(from: Type, to: Type) -> bool {
    let shape = |ty| lanes(ty).unwrap_or((1, false));
    let size = |ty: Type| {
        Some((u64::from(primitive_width(ty.scalar())?) * u64::from(shape(ty).0), shape(ty).1))
    };
    match (from.scalar().kind(), to.scalar().kind()) {
        (TypeKind::Pointer(space), TypeKind::Pointer(other)) => {
            space == other && shape(from) == shape(to)
        }
        (TypeKind::MemRef { .. }, TypeKind::MemRef { .. }) => true,
        _ => size(from).is_some() && size(from) == size(to),
    }
}

fn primitive_width(ty: Type) -> Option<u32> {
    match ty.kind() {
        TypeKind::Int(width) => Some(width),
        TypeKind::Float(kind) => Some(kind.width()),
        _ => None,
    }
}
