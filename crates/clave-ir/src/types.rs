//! Types, deduplicated so that comparing two is comparing integers.

use std::fmt;
use std::sync::LazyLock;

use crate::fingerprint::digest;
use crate::intern::{Store, leak};
use crate::{Attr, AttrKind, Name};

static TYPES: Store<TypeKind<'static>> = Store::new();
static LINEAR: LazyLock<Attr> =
    LazyLock::new(|| Attr::new(AttrKind::Tagged(Name::new("$linear"), &[])));

/// A type. Integers, floats and pointers are encoded in the handle itself, and the rest are
/// interned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u32);

const TAG_SHIFT: u32 = 29;
const PAYLOAD: u32 = (1 << TAG_SHIFT) - 1;
const INTERNED: u32 = 0;
const INTEGER: u32 = 1;
const POINTER: u32 = 2;
const FLOAT: u32 = 3;
const PLAIN: u32 = 4;
const PLAIN_KINDS: [TypeKind<'static>; 5] =
    [TypeKind::Void, TypeKind::Index, TypeKind::Label, TypeKind::Metadata, TypeKind::Token];

/// What a [`Type`] is made of.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TypeKind<'a> {
    /// No type. No value has it.
    Void,
    /// A signless integer of this width.
    Int(u32),
    /// MLIR's `index`, which is 64 bits wide here.
    Index,
    /// A floating-point number.
    Float(FloatKind),
    /// A pointer into this address space.
    Pointer(u32),
    /// LLVM's `label`.
    Label,
    /// LLVM's `metadata`.
    Metadata,
    /// LLVM's `token`.
    Token,
    /// A vector of one dimension.
    Vector {
        /// The type of a lane.
        element: Type,
        /// The number of lanes, or its smallest value if scalable.
        length: u32,
        /// Whether the length is multiplied by a constant of the hardware.
        scalable: bool,
    },
    /// An array.
    Array {
        /// The type of an element.
        element: Type,
        /// The number of elements.
        length: u64,
    },
    /// A structure without a name.
    Struct {
        /// The fields' types.
        fields: &'a [Type],
        /// Whether the fields have no padding between them.
        packed: bool,
    },
    /// A named structure. Like a [`Symbol`](crate::Symbol), it is identified in a way that survives
    /// renumbering.
    Named {
        /// The name without a numeric suffix.
        stem: Name,
        /// Tells apart the types of one file that have the same stem and body.
        ordinal: u32,
        /// A [`TypeKind::Struct`], or nothing if the type is opaque.
        body: Option<Type>,
    },
    /// A function's signature.
    Function {
        /// The parameters' types.
        parameters: &'a [Type],
        /// The results' types. LLVM's `void` is the empty list.
        results: &'a [Type],
        /// Whether more arguments may follow.
        variadic: bool,
    },
    /// MLIR's ranked `memref`.
    MemRef {
        /// The type of an element.
        element: Type,
        /// The extent of each dimension, or `None` where it is dynamic.
        shape: &'a [Option<u64>],
        /// The layout, unless it is the identity.
        layout: Option<Attr>,
        /// The memory space, unless it is the default.
        space: Option<Attr>,
    },
    /// Any other type. Only its format or dialect knows what it means.
    Other {
        /// Such as `tensor`, `x86_amx` or `own.ref`.
        name: Name,
        /// Whatever the type is parameterized by.
        parameters: &'a [Attr],
    },
}

/// The floating-point formats that have arithmetic.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatKind {
    /// IEEE binary16.
    Half,
    /// The upper half of a binary32.
    BFloat,
    /// IEEE binary32.
    Single,
    /// IEEE binary64.
    Double,
    /// The x87's 80 bits.
    X87,
    /// IEEE binary128.
    Quad,
    /// PowerPC's pair of doubles.
    DoubleDouble,
}

impl FloatKind {
    /// Every format, in the order of declaration.
    pub const ALL: [Self; 7] = [
        Self::Half,
        Self::BFloat,
        Self::Single,
        Self::Double,
        Self::X87,
        Self::Quad,
        Self::DoubleDouble,
    ];

    /// The width in bits.
    pub const fn width(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X87 => 80,
            Self::Quad | Self::DoubleDouble => 128,
        }
    }
}

#[expect(missing_docs, reason = "the constants' names say what they are")]
impl Type {
    pub const VOID: Self = Self::inline(PLAIN, 0);
    pub const INDEX: Self = Self::inline(PLAIN, 1);
    pub const LABEL: Self = Self::inline(PLAIN, 2);
    pub const METADATA: Self = Self::inline(PLAIN, 3);
    pub const TOKEN: Self = Self::inline(PLAIN, 4);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const F32: Self = Self::float(FloatKind::Single);
    pub const F64: Self = Self::float(FloatKind::Double);
    pub const PTR: Self = Self::pointer(0);
}

impl Type {
    /// The one type of this kind.
    pub fn new(kind: TypeKind<'_>) -> Self {
        let intern = |make: &dyn Fn() -> TypeKind<'static>| {
            Self(TYPES.intern(kind, |stored| *stored == kind, make))
        };
        match kind {
            TypeKind::Void => Self::VOID,
            TypeKind::Index => Self::INDEX,
            TypeKind::Label => Self::LABEL,
            TypeKind::Metadata => Self::METADATA,
            TypeKind::Token => Self::TOKEN,
            TypeKind::Int(width) => Self::int(width),
            TypeKind::Float(kind) => Self::float(kind),
            TypeKind::Pointer(space) => Self::pointer(space),
            TypeKind::Vector { element, length, scalable } => {
                intern(&|| TypeKind::Vector { element, length, scalable })
            }
            TypeKind::Array { element, length } => intern(&|| TypeKind::Array { element, length }),
            TypeKind::Named { stem, ordinal, body } => {
                intern(&|| TypeKind::Named { stem, ordinal, body })
            }
            TypeKind::Struct { fields, packed } => {
                intern(&|| TypeKind::Struct { fields: leak(fields), packed })
            }
            TypeKind::Function { parameters, results, variadic } => {
                intern(&|| TypeKind::Function {
                    parameters: leak(parameters),
                    results: leak(results),
                    variadic,
                })
            }
            TypeKind::MemRef { element, shape, layout, space } => {
                intern(&|| TypeKind::MemRef { element, shape: leak(shape), layout, space })
            }
            TypeKind::Other { name, parameters } => {
                intern(&|| TypeKind::Other { name, parameters: leak(parameters) })
            }
        }
    }

    const fn inline(tag: u32, payload: u32) -> Self {
        assert!(payload <= PAYLOAD);
        Self(tag << TAG_SHIFT | payload)
    }

    #[inline]
    fn payload(self, tag: u32) -> Option<u32> {
        if self.0 >> TAG_SHIFT == tag { Some(self.0 & PAYLOAD) } else { None }
    }

    /// The integer type of `width` bits, which must be within [the
    /// limit](crate::limits::INTEGER_WIDTH).
    pub const fn int(width: u32) -> Self {
        Self::inline(INTEGER, width)
    }

    /// The floating-point type of this format.
    pub const fn float(kind: FloatKind) -> Self {
        Self::inline(FLOAT, kind as u32)
    }

    /// The pointer type of an address space, whose number must fit in 24 bits.
    pub const fn pointer(space: u32) -> Self {
        Self::inline(POINTER, space)
    }

    /// An array type.
    pub fn array(element: Type, length: u64) -> Self {
        Self::new(TypeKind::Array { element, length })
    }

    /// A structure type with no name and the usual padding.
    pub fn structure(fields: &[Type]) -> Self {
        Self::new(TypeKind::Struct { fields, packed: false })
    }

    /// A signature.
    pub fn function(parameters: &[Type], results: &[Type], variadic: bool) -> Self {
        Self::new(TypeKind::Function { parameters, results, variadic })
    }

    /// A dialect's type whose values [have lifetimes](Self::is_linear). A marker follows its
    /// parameters.
    pub fn linear(name: Name, parameters: &[Attr]) -> Self {
        let parameters: Vec<Attr> = parameters.iter().copied().chain([*LINEAR]).collect();
        Self::new(TypeKind::Other { name, parameters: &parameters })
    }

    #[inline]
    pub(crate) fn digest(self) -> u64 {
        // The other handles hold their content.
        if self.0 >> TAG_SHIFT == INTERNED { TYPES.digest(self.0, digest) } else { self.0.into() }
    }

    /// What the type is made of.
    #[inline]
    pub fn kind(self) -> TypeKind<'static> {
        let payload = self.0 & PAYLOAD;
        match self.0 >> TAG_SHIFT {
            INTERNED => *TYPES.get(payload),
            INTEGER => TypeKind::Int(payload),
            POINTER => TypeKind::Pointer(payload),
            FLOAT => TypeKind::Float(FloatKind::ALL[payload as usize]),
            _ => PLAIN_KINDS[payload as usize],
        }
    }

    /// Like [`kind`](Self::kind), but looks through the name of a structure that has a body.
    pub fn structural_kind(self) -> TypeKind<'static> {
        match self.kind() {
            TypeKind::Named { body: Some(body), .. } => body.kind(),
            kind => kind,
        }
    }

    /// The width of a scalar integer or of `index`.
    #[inline]
    pub fn int_width(self) -> Option<u32> {
        if self == Self::INDEX { Some(64) } else { self.payload(INTEGER) }
    }

    /// Whether this is a scalar integer or `index`.
    #[inline]
    pub fn is_int(self) -> bool {
        self.int_width().is_some()
    }

    /// The format of a scalar float.
    #[inline]
    pub fn float_kind(self) -> Option<FloatKind> {
        self.payload(FLOAT).map(|index| FloatKind::ALL[index as usize])
    }

    /// The address space of a scalar pointer.
    #[inline]
    pub fn address_space(self) -> Option<u32> {
        self.payload(POINTER)
    }

    /// Whether this is a scalar pointer.
    #[inline]
    pub fn is_pointer(self) -> bool {
        self.address_space().is_some()
    }

    /// Whether this is a vector of one dimension.
    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector { .. })
    }

    /// Whether this is an array or a structure.
    pub fn is_aggregate(self) -> bool {
        matches!(
            self.kind(),
            TypeKind::Array { .. } | TypeKind::Struct { .. } | TypeKind::Named { .. }
        )
    }

    /// Whether a dialect tracks where each value of this type begins and ends. Whatever makes or
    /// takes such a value, a call included, must run exactly where and as often as it does.
    #[inline]
    pub fn is_linear(self) -> bool {
        matches!(self.kind(), TypeKind::Other { parameters: [.., last], .. } if *last == *LINEAR)
    }

    /// Whether a pass may join values of this type in a new block argument or select.
    #[inline]
    pub fn is_mergeable(self) -> bool {
        self != Self::TOKEN && !self.is_linear()
    }

    /// A vector's element, or else the type itself.
    #[inline]
    pub fn scalar(self) -> Type {
        match self.kind() {
            TypeKind::Vector { element, .. } => element,
            _ => self,
        }
    }

    /// A vector of the same length over `element`, or `element` itself if this is no vector.
    pub fn with_scalar(self, element: Type) -> Type {
        match self.kind() {
            TypeKind::Vector { length, scalable, .. } => {
                Self::new(TypeKind::Vector { element, length, scalable })
            }
            _ => element,
        }
    }

    /// The number of members of a structure, array or fixed vector.
    pub fn member_count(self) -> Option<u64> {
        match self.structural_kind() {
            TypeKind::Struct { fields, .. } => Some(fields.len() as u64),
            TypeKind::Array { length, .. } => Some(length),
            TypeKind::Vector { length, scalable: false, .. } => Some(length.into()),
            _ => None,
        }
    }

    /// The type of a structure's field, or of any element of an array or vector.
    pub fn member(self, index: u64) -> Option<Type> {
        match self.structural_kind() {
            TypeKind::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(element),
            _ => None,
        }
    }

    /// A signature's parameters. Other types have none.
    pub fn parameters(self) -> &'static [Type] {
        if let TypeKind::Function { parameters, .. } = self.kind() { parameters } else { &[] }
    }

    /// A signature's results. Other types have none.
    pub fn results(self) -> &'static [Type] {
        if let TypeKind::Function { results, .. } = self.kind() { results } else { &[] }
    }

    /// Whether this is the signature of a variadic function.
    pub fn is_variadic(self) -> bool {
        matches!(self.kind(), TypeKind::Function { variadic: true, .. })
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            TypeKind::Int(width) => write!(formatter, "i{width}"),
            TypeKind::Named { stem, .. } => write!(formatter, "%{stem}"),
            kind => kind.fmt(formatter),
        }
    }
}
