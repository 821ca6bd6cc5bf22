//! A block of constants. Those that hold no others are built as it is read.

use std::sync::Arc;

use clave_ir::{Constant, ConstantKind, Int, Opcode, Span, Type, TypeKind};

use super::Module;
use crate::bitcode::codes::constant::*;
use crate::bitcode::damaged;
use crate::bitcode::numbers::{decode_float, decode_wide};
use crate::bitcode::operands::Operands;
use crate::bitcode::stream::{Block, to_signed};
use crate::parse::Role;
use crate::syntax::Parse;
use crate::version::Feature;

/// The constants of a module or of a function.
#[derive(Default)]
pub(super) struct Pool {
    pub entries: Vec<Pooled>,
}

pub(super) enum Pooled {
    Plain(Constant),
    Composite { ty: Type, code: u32, operands: Box<[u64]> },
}

impl Pooled {
    #[inline]
    pub fn ty(&self) -> Type {
        match self {
            Self::Plain(constant) => constant.ty,
            Self::Composite { ty, .. } => *ty,
        }
    }
}

impl Pool {
    /// Adds the constants of a block. `operands` is room to work in.
    pub fn read(
        &mut self,
        mut block: Block<'_>,
        module: &Module,
        operands: &mut Vec<u64>,
    ) -> Parse<()> {
        let mut ty = Type::I32;
        while let Some(code) = block.record(operands)? {
            if code == TYPE {
                ty = Role::Value.check(module.ty(Operands(operands).next()?)?, Span::default())?;
                continue;
            }
            self.entries.push(match plain(code, ty, Operands(operands), module)? {
                Some(kind) => Pooled::Plain(Constant { ty, kind }),
                None => Pooled::Composite { ty, code, operands: operands[..].into() },
            });
        }
        Ok(())
    }

    /// The function and the block of each address of a block.
    pub fn block_addresses(&self) -> impl Iterator<Item = (u64, u64)> {
        self.entries.iter().filter_map(|entry| match entry {
            Pooled::Composite { code: BLOCK_ADDRESS, operands, .. } => {
                Some((*operands.get(1)?, *operands.get(2)?))
            }
            _ => None,
        })
    }
}

/// The value of a record that names no other value.
#[inline]
fn plain(
    code: u32,
    ty: Type,
    mut operands: Operands<'_>,
    module: &Module,
) -> Parse<Option<ConstantKind>> {
    let lane = ty.scalar();
    let number = match (code, lane.int_width(), lane.float_kind()) {
        (INTEGER, Some(width), _) => {
            ConstantKind::Int(Int::from_i64(width, to_signed(operands.next()?)))
        }
        (WIDE_INTEGER, Some(width), _) => ConstantKind::Int(decode_wide(width, operands.rest())),
        (FLOAT, _, Some(kind)) => {
            ConstantKind::Float(decode_float(kind, operands.rest()).ok_or_else(unsuited)?)
        }
        (INTEGER | WIDE_INTEGER | FLOAT, ..) => return Err(unsuited()),
        (ZERO, ..) => return Ok(Some(Constant::zero(ty).kind)),
        (UNDEF, ..) => return Ok(Some(ConstantKind::Undef)),
        (POISON, ..) => return Ok(Some(ConstantKind::Poison)),
        (STRING | TERMINATED_STRING, ..) => return string(code, ty, operands.rest()).map(Some),
        (DATA, ..) => return data(ty, operands.rest(), module).map(Some),
        _ => return Ok(None),
    };
    if lane == ty {
        return Ok(Some(number));
    }
    Ok(Some(ConstantKind::Splat(Arc::new(Constant { ty: lane, kind: number }))))
}

fn string(code: u32, ty: Type, operands: &[u64]) -> Parse<ConstantKind> {
    let terminator = if code == STRING { &[][..] } else { &[0] };
    let bytes: Arc<[u8]> = operands.iter().chain(terminator).map(|&byte| byte as u8).collect();
    if ty.kind() != (TypeKind::Array { element: Type::I8, length: bytes.len() as u64 }) {
        return Err(unsuited());
    }
    Ok(ConstantKind::Bytes(bytes))
}

/// An array or vector of numbers.
fn data(ty: Type, operands: &[u64], module: &Module) -> Parse<ConstantKind> {
    let (TypeKind::Array { element, .. } | TypeKind::Vector { element, .. }) = ty.kind() else {
        return Err(unsuited());
    };
    let (width, kind): (_, fn(Int) -> ConstantKind) = match element.kind() {
        TypeKind::Int(width) => (width, ConstantKind::Int),
        TypeKind::Float(kind) => (kind.width(), ConstantKind::Float),
        _ => return Err(unsuited()),
    };
    if width > 64 || ty.member_count() != Some(operands.len() as u64) {
        return Err(unsuited());
    }
    let member = |&bits: &u64| Constant { ty: element, kind: kind(Int::from_u64(width, bits)) };
    Ok(aggregate(ty, operands.iter().map(member).collect(), module))
}

/// The `members` of `ty` in the form that the module's text would have.
pub(super) fn aggregate(ty: Type, members: Arc<[Constant]>, module: &Module) -> ConstantKind {
    if let [first, rest @ ..] = &members[..]
        && ty.is_vector()
        && is_splat_lane(first, module)
        && rest.iter().all(|member| member == first)
    {
        return ConstantKind::Splat(Arc::new(first.clone()));
    }
    ConstantKind::Aggregate(members)
}

fn is_splat_lane(lane: &Constant, module: &Module) -> bool {
    let is_number = matches!(lane.kind, ConstantKind::Int(_) | ConstantKind::Float(_));
    is_number && module.version.has(Feature::Splat)
}

/// The lane of a shuffle that stands for a splat, as scalable vectors need.
pub(super) fn splatted<'c>(parts: &'c [Constant], module: &Module) -> Option<&'c Constant> {
    let [Constant { kind: ConstantKind::Expression(insertion), .. }, _, mask] = parts else {
        return None;
    };
    let [_, lane, index] = &insertion.operands[..] else { return None };
    let is_insertion = insertion.operator.opcode == Opcode::InsertElement;
    (is_insertion && index.is_zero() && mask.is_zero() && is_splat_lane(lane, module))
        .then_some(lane)
}

#[cold]
pub(super) fn unsuited() -> Box<clave_ir::Diagnostic> {
    damaged("a constant does not suit its type")
}
