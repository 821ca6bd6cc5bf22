//! Constants. A body deduplicates those that it uses, and none stands in a block.

mod int;

use std::sync::Arc;

pub use int::Int;

use crate::{Attr, Name, Operator, Symbol, Type, TypeKind};

/// A typed constant. Floats compare by their bits.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Constant {
    /// The constant's type.
    pub ty: Type,
    /// The constant's value.
    pub kind: ConstantKind,
}

/// The value of a [`Constant`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum ConstantKind {
    /// A scalar integer or index.
    Int(Int),
    /// The bits of a scalar float.
    Float(Int),
    /// All zeros, for any type but scalar numbers: `null`, `none` and `zeroinitializer`.
    Zero,
    /// Any bits, chosen anew at each use.
    Undef,
    /// The result of an erroneous operation.
    Poison,
    /// The address of a function or global.
    Symbol(Symbol),
    /// The address of the block with this [label](crate::Body::label) in a function.
    BlockAddress(Symbol, Name),
    /// The members of a structure, array or vector.
    Aggregate(Arc<[Constant]>),
    /// An array of bytes.
    Bytes(Arc<[u8]>),
    /// A vector whose lanes are all the same.
    Splat(Arc<Constant>),
    /// An operation on constants that the linker or loader finishes.
    Expression(Arc<Expression>),
    /// Whatever only a format understands, such as inline assembly, a metadata operand or a dense
    /// tensor.
    Other(Attr),
}

/// A constant expression.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Expression {
    /// What is computed.
    pub operator: Operator,
    /// What it is computed from.
    pub operands: Box<[Constant]>,
}

impl Constant {
    /// The integer of type `ty` with the low bits of `value`. The type must be a scalar integer or
    /// `index`.
    pub fn integer(ty: Type, value: i64) -> Self {
        let width = ty.int_width().expect("an integer constant needs an integer type");
        Self::int(ty, Int::from_i64(width, value))
    }

    /// The integer `value`, whose width must be that of `ty`.
    pub fn int(ty: Type, value: Int) -> Self {
        debug_assert_eq!(ty.int_width(), Some(value.width()));
        Self { ty, kind: ConstantKind::Int(value) }
    }

    /// `true` or `false`.
    pub fn bool(value: bool) -> Self {
        Self::integer(Type::I1, value.into())
    }

    /// The constant of type `ty` whose bits are all zero.
    pub fn zero(ty: Type) -> Self {
        let kind = match (ty.int_width(), ty.float_kind()) {
            (Some(width), _) => ConstantKind::Int(Int::zero(width)),
            (_, Some(kind)) => ConstantKind::Float(Int::zero(kind.width())),
            _ => ConstantKind::Zero,
        };
        Self { ty, kind }
    }

    /// `undef` of type `ty`.
    pub fn undef(ty: Type) -> Self {
        Self { ty, kind: ConstantKind::Undef }
    }

    /// `poison` of type `ty`.
    pub fn poison(ty: Type) -> Self {
        Self { ty, kind: ConstantKind::Poison }
    }

    /// The address of a symbol in address space 0.
    pub fn symbol(symbol: Symbol) -> Self {
        Self { ty: Type::PTR, kind: ConstantKind::Symbol(symbol) }
    }

    /// The value of a scalar integer.
    #[inline]
    pub fn as_int(&self) -> Option<&Int> {
        if let ConstantKind::Int(value) = &self.kind { Some(value) } else { None }
    }

    /// The symbol whose address this is.
    #[inline]
    pub fn as_symbol(&self) -> Option<Symbol> {
        if let ConstantKind::Symbol(symbol) = self.kind { Some(symbol) } else { None }
    }

    /// Whether this is a scalar zero, a null pointer or `zeroinitializer`.
    pub fn is_zero(&self) -> bool {
        match &self.kind {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => bits.is_zero(),
            kind => *kind == ConstantKind::Zero,
        }
    }

    /// About how much memory its members take.
    pub(crate) fn heap_bytes(&self) -> usize {
        match &self.kind {
            ConstantKind::Bytes(bytes) => bytes.len(),
            ConstantKind::Aggregate(members) => {
                members.iter().map(|member| size_of::<Self>() + member.heap_bytes()).sum()
            }
            _ => 0,
        }
    }

    /// Whether this is `undef` or `poison` as a whole.
    pub fn is_undefined(&self) -> bool {
        matches!(self.kind, ConstantKind::Undef | ConstantKind::Poison)
    }

    /// A member of a structure, array or vector, however the whole is spelled.
    pub fn member(&self, index: u64) -> Option<Constant> {
        let scalable = matches!(self.ty.kind(), TypeKind::Vector { scalable: true, .. });
        if scalable || index >= self.ty.member_count()? {
            return None;
        }
        let ty = self.ty.member(index)?;
        match &self.kind {
            ConstantKind::Zero => Some(Self::zero(ty)),
            ConstantKind::Undef | ConstantKind::Poison => {
                Some(Self { ty, kind: self.kind.clone() })
            }
            ConstantKind::Aggregate(members) => members.get(index as usize).cloned(),
            ConstantKind::Bytes(bytes) => {
                Some(Self::integer(ty, (*bytes.get(index as usize)?).into()))
            }
            ConstantKind::Splat(lane) => Some(Constant::clone(lane)),
            _ => None,
        }
    }
}
