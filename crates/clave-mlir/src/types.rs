//! MLIR's types, as the IR holds them.
//!
//! Signless integers, `index`, the common floats, vectors of one dimension, ranked memrefs,
//! functions, and the pointers, arrays and structures of the `llvm` dialect have kinds of their
//! own. The rest are [`TypeKind::Other`]:
//!
//! | Type | Name | Parameters |
//! |---|---|---|
//! | `si8`, `ui8`, `i0` | `si`, `ui`, `i` | the width |
//! | `f8E5M2`, `none` | the word | |
//! | `complex<f32>`, `tuple<i1, i8>` | the word | the types |
//! | Tensors, other vectors, unranked memrefs | the word | see [`Shaped`] |
//! | `!llvm.func<i32 (ptr)>` | `llvm.func` | the signature |
//! | `!own.ref<i32>`, of an added dialect | `own.ref` | see [`TypeSyntax`](crate::TypeSyntax) |
//! | Any other dialect's | as above | its text as it was written, if it has any |

use clave_ir::{Attr, AttrKind, FloatKind, Name, Type, TypeKind, name};
use smallvec::SmallVec;

use crate::affine::AffineMap;
use crate::attributes::{as_strided, ints, is_verbatim};

pub use crate::read::llvm_signature;

/// An extent, offset or stride that is known only at run time.
pub const DYNAMIC: i64 = i64::MIN;

/// Extents, offsets or strides, each a number or [`DYNAMIC`].
pub type Extents = SmallVec<[i64; 4]>;

/// The floats that have arithmetic.
pub(crate) const FLOATS: [(&str, FloatKind); 7] = [
    ("f16", FloatKind::Half),
    ("bf16", FloatKind::BFloat),
    ("f32", FloatKind::Single),
    ("f64", FloatKind::Double),
    ("f80", FloatKind::X87),
    ("f128", FloatKind::Quad),
    ("!llvm.ppc_fp128", FloatKind::DoubleDouble),
];

/// The floats that are only carried along, with their widths.
#[rustfmt::skip]
pub(crate) const OTHER_FLOATS: [(&str, u32); 12] = [
    ("tf32", 19), ("f8E5M2", 8), ("f8E4M3", 8), ("f8E4M3FN", 8), ("f8E5M2FNUZ", 8), ("f8E4M3FNUZ", 8),
    ("f8E4M3B11FNUZ", 8), ("f8E3M4", 8), ("f8E8M0FNU", 8), ("f6E2M3FN", 6), ("f6E3M2FN", 6), ("f4E2M1FN", 4),
];

/// The [`TypeKind::Other`] with this name and these parameters.
pub fn other(name: Name, parameters: &[Attr]) -> Type {
    Type::new(TypeKind::Other { name, parameters })
}

/// The parameters of `ty`, if it is the [`TypeKind::Other`] called `name`.
pub fn parameters_of(ty: Type, name: Name) -> Option<&'static [Attr]> {
    match ty.kind() {
        TypeKind::Other { name: found, parameters } if found == name => Some(parameters),
        _ => None,
    }
}

/// `none`, which is also the type of a string.
pub fn none() -> Type {
    other(name!("none"), &[])
}

/// How an integer type reads its top bit.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Sign {
    /// `i8`.
    Signless,
    /// `si8`.
    Signed,
    /// `ui8`.
    Unsigned,
}

/// The sign and width of any integer type but `index`.
pub fn integer(ty: Type) -> Option<(Sign, u32)> {
    match ty.kind() {
        TypeKind::Int(width) => Some((Sign::Signless, width)),
        TypeKind::Other { name, parameters: [width] } => {
            let sign = match name.bytes() {
                b"i" => Sign::Signless,
                b"si" => Sign::Signed,
                b"ui" => Sign::Unsigned,
                _ => return None,
            };
            Some((sign, width.as_int()? as u32))
        }
        _ => None,
    }
}

/// Whether `ty` is an integer type without a sign.
pub fn is_signless(ty: Type) -> bool {
    matches!(integer(ty), Some((Sign::Signless, _)))
}

/// The width of any float type.
pub fn float_width(ty: Type) -> Option<u32> {
    match ty.kind() {
        TypeKind::Float(kind) => Some(kind.width()),
        TypeKind::Other { name, parameters: [] } => OTHER_FLOATS
            .iter()
            .find(|entry| entry.0.as_bytes() == name.bytes())
            .map(|entry| entry.1),
        _ => None,
    }
}

/// The width of any integer or float type.
pub fn width(ty: Type) -> Option<u32> {
    match integer(ty) {
        Some((_, width)) => Some(width),
        None => float_width(ty),
    }
}

/// Whether `ty` is an integer, an index or a float.
pub fn is_number(ty: Type) -> bool {
    ty == Type::INDEX || width(ty).is_some()
}

/// The type of each part of a complex number.
pub fn complex_part(ty: Type) -> Option<Type> {
    parameters_of(ty, name!("complex"))?.first()?.as_type()
}

/// Whether the passes know what arithmetic on `ty` means.
#[inline]
pub(crate) fn is_native(ty: Type) -> bool {
    ty.is_int()
        || matches!(
            ty.scalar().kind(),
            TypeKind::Int(_) | TypeKind::Index | TypeKind::Float(_) | TypeKind::Pointer(_)
        )
}

/// Whether `ty` is written with a `!`.
pub(crate) fn is_from_dialect(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Other { name, parameters } => {
            name.bytes().contains(&b'.')
                || parameters.first().is_some_and(|&first| is_verbatim(first))
        }
        TypeKind::Float(kind) => kind == FloatKind::DoubleDouble,
        TypeKind::Int(_) | TypeKind::Index | TypeKind::Vector { .. } => false,
        TypeKind::Function { .. } | TypeKind::MemRef { .. } => false,
        _ => true,
    }
}

/// Whether operations of the `llvm` dialect take `ty`.
pub(crate) fn suits_llvm(ty: Type) -> bool {
    let ty = ty.scalar();
    width(ty).is_some() && !matches!(integer(ty), Some((Sign::Signed | Sign::Unsigned, _)))
        || is_from_dialect(ty)
}

/// The kinds of [`Shaped`] type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Container {
    /// `vector`.
    Vector,
    /// `tensor`.
    Tensor,
    /// `memref`.
    MemRef,
}

/// A vector, tensor or memref, taken apart.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Shaped {
    /// Which of the three it is.
    pub container: Container,
    /// The type of an element.
    pub element: Type,
    /// The extents, or `None` if it is unranked. A scalable extent is negated.
    pub shape: Option<Extents>,
    /// A memref's layout or a tensor's encoding.
    pub layout: Option<Attr>,
    /// A memref's memory space.
    pub space: Option<Attr>,
}

impl Container {
    pub(crate) fn name(self) -> Name {
        match self {
            Self::Vector => name!("vector"),
            Self::Tensor => name!("tensor"),
            Self::MemRef => name!("memref"),
        }
    }
}

impl Shaped {
    /// A ranked type with no layout or space.
    pub fn new(container: Container, element: Type, shape: &[i64]) -> Self {
        Self { container, element, shape: Some(shape.into()), layout: None, space: None }
    }

    /// The parts of `ty`, if it is shaped.
    pub fn of(ty: Type) -> Option<Self> {
        match ty.kind() {
            TypeKind::Vector { element, length, scalable } => Some(Self::new(
                Container::Vector,
                element,
                &[i64::from(length) * if scalable { -1 } else { 1 }],
            )),
            TypeKind::MemRef { element, shape, layout, space } => {
                let shape = shape
                    .iter()
                    .map(|extent| extent.map_or(DYNAMIC, |extent| extent as i64))
                    .collect();
                Some(Self {
                    container: Container::MemRef,
                    element,
                    shape: Some(shape),
                    layout,
                    space,
                })
            }
            TypeKind::Other { name, parameters: &[element, shape, layout, space] } => {
                let containers = [Container::Tensor, Container::Vector, Container::MemRef];
                let given = |attr: Attr| attr.items().first().copied();
                let container =
                    containers.into_iter().find(|container| container.name() == name)?;
                let shape = if shape == Attr::UNIT { None } else { Some(ints(shape)) };
                Some(Self {
                    container,
                    element: element.as_type()?,
                    shape,
                    layout: given(layout),
                    space: given(space),
                })
            }
            _ => None,
        }
    }

    /// The type with these parts.
    pub fn to_type(&self) -> Type {
        let Self { container, element, layout, space, .. } = *self;
        match (container, self.shape.as_deref()) {
            (Container::Vector, Some(&[length])) if length.unsigned_abs() <= u32::MAX.into() => {
                Type::new(TypeKind::Vector {
                    element,
                    length: length.unsigned_abs() as u32,
                    scalable: length < 0,
                })
            }
            (Container::MemRef, Some(shape)) => {
                let shape: SmallVec<[_; 4]> =
                    shape.iter().map(|&extent| u64::try_from(extent).ok()).collect();
                Type::new(TypeKind::MemRef { element, shape: &shape, layout, space })
            }
            (_, shape) => {
                let extents = |shape: &[i64]| {
                    shape.iter().map(|&extent| Attr::int(extent)).collect::<SmallVec<[_; 4]>>()
                };
                let shape =
                    shape.map_or(Attr::UNIT, |shape| Attr::new(AttrKind::List(&extents(shape))));
                other(
                    container.name(),
                    &[
                        element.into(),
                        shape,
                        Attr::list(layout.as_slice()),
                        Attr::list(space.as_slice()),
                    ],
                )
            }
        }
    }

    /// The extents. An unranked type has none.
    pub fn extents(&self) -> &[i64] {
        self.shape.as_deref().unwrap_or_default()
    }

    /// The number of dimensions. An unranked type has none.
    pub fn rank(&self) -> usize {
        self.extents().len()
    }

    /// The number of elements, if it is fixed.
    pub fn element_count(&self) -> Option<u64> {
        self.shape
            .as_ref()?
            .iter()
            .try_fold(1u64, |count, &extent| count.checked_mul(extent.try_into().ok()?))
    }

    /// The strides and the offset of a ranked memref, unless its layout is not strided.
    pub fn strides(&self) -> Option<(Extents, i64)> {
        let shape = self.shape.as_ref()?;
        let Some(layout) = self.layout else {
            let mut strides = Extents::from_elem(1, shape.len());
            for index in (1..shape.len()).rev() {
                strides[index - 1] = product(strides[index], shape[index]);
            }
            return Some((strides, 0));
        };
        match AffineMap::of(layout) {
            Some(map) => map.strides(),
            None => as_strided(layout),
        }
    }
}

/// The product of two numbers that may be dynamic.
pub fn product(left: i64, right: i64) -> i64 {
    match (left, right) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => left.checked_mul(right).unwrap_or(DYNAMIC),
    }
}

/// How many of `numbers` are dynamic.
pub fn count_dynamic(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// Whether two lists have one length, and agree wherever both are static.
pub fn compatible(left: &[i64], right: &[i64]) -> bool {
    let agree = |(&left, &right)| left == right || left == DYNAMIC || right == DYNAMIC;
    left.len() == right.len() && left.iter().zip(right).all(agree)
}

/// The sum of two numbers that may be dynamic.
pub fn sum(left: i64, right: i64) -> i64 {
    if left == DYNAMIC || right == DYNAMIC {
        DYNAMIC
    } else {
        left.checked_add(right).unwrap_or(DYNAMIC)
    }
}

/// The element of a shaped type, or else the type itself.
#[inline]
pub fn element(ty: Type) -> Type {
    match ty.kind() {
        TypeKind::Vector { element, .. } | TypeKind::MemRef { element, .. } => element,
        TypeKind::Other { .. } => Shaped::of(ty).map_or(ty, |shaped| shaped.element),
        _ => ty,
    }
}

/// The element of a vector or tensor, or else the type itself. Elementwise operations work on it.
#[inline]
pub(crate) fn lane(ty: Type) -> Type {
    if ty.is_int() || is_memref(ty) { ty } else { element(ty) }
}

/// `ty` with another element, or just `element` if it is not shaped.
pub fn with_element(ty: Type, element: Type) -> Type {
    if ty.is_int() {
        return element;
    }
    Shaped::of(ty).map_or(element, |shaped| Shaped { element, ..shaped }.to_type())
}

/// Whether `ty` is a tensor, ranked or not.
pub fn is_tensor(ty: Type) -> bool {
    parameters_of(ty, name!("tensor")).is_some()
}

/// Whether `ty` is a vector of any number of dimensions.
pub fn is_vector(ty: Type) -> bool {
    ty.is_vector() || parameters_of(ty, name!("vector")).is_some()
}

/// Whether `ty` is a memref, ranked or not.
pub fn is_memref(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::MemRef { .. }) || parameters_of(ty, name!("memref")).is_some()
}
