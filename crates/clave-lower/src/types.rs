//! Lowers the built-in types that the IR has no kind for, and says which types LLVM lacks.

use clave_ir::lower::{TypeLowering, lowered_type};
use clave_ir::{Declarations, Dialect, Type, TypeKind};
use clave_mlir::types::{self, Container, Shaped};
use clave_mlir::{attributes, type_name};

use crate::query::Outcome;

/// Lowers the built-in types that the IR has no kind for. It defines no operations.
pub static BUILT_IN_TYPES: Dialect =
    Dialect { name: "builtin", ops: &[], interfaces: &[&TypeLowering(lower_type)] };

fn lower_type(ty: Type, _: &dyn Declarations) -> Option<Type> {
    if let Some(shaped) = Shaped::of(ty) {
        return match shaped.container {
            Container::MemRef => with_strided_layout(shaped),
            Container::Vector => Rows::of(ty).map(|rows| rows.array_type()),
            Container::Tensor => None,
        };
    }
    if let Some(part) = types::complex_part(ty) {
        return Some(Type::structure(&[part, part]));
    }
    types::width(ty).filter(|&width| width > 0).map(Type::int)
}

/// The same buffer with strides in place of an affine map.
fn with_strided_layout(buffer: Shaped) -> Option<Type> {
    if attributes::as_strided(buffer.layout?).is_some() {
        return None;
    }
    let (strides, offset) = buffer.strides()?;
    let layout = Some(attributes::strided(&strides, offset));
    Some(Shaped { layout, ..buffer }.to_type())
}

/// A vector with no dimension or with several, as arrays of vectors with one.
pub(crate) struct Rows {
    /// The lengths of the arrays, from the outermost.
    pub outer: Vec<u64>,
    /// The innermost dimension.
    pub row: Type,
}

impl Rows {
    /// Nothing for any other type, and for a vector with a scalable dimension before the last.
    pub(crate) fn of(ty: Type) -> Option<Self> {
        if ty.is_vector() {
            return None;
        }
        let vector = Shaped::of(ty).filter(|shaped| shaped.container == Container::Vector)?;
        let (&last, outer) = vector.extents().split_last().unwrap_or((&1, &[]));
        let row = Shaped::new(Container::Vector, vector.element, &[last]).to_type();
        let outer = outer.iter().map(|&extent| extent.try_into().ok()).collect::<Option<_>>()?;
        row.is_vector().then_some(Self { outer, row })
    }

    pub(crate) fn array_type(&self) -> Type {
        self.outer.iter().rfold(self.row, |inner, &length| Type::array(inner, length))
    }
}

/// Fails unless LLVM has what `ty` lowers to. A function's type stands for its whole signature.
pub(crate) fn require_lowerable(ty: Type, declarations: &dyn Declarations) -> Outcome {
    if let TypeKind::Function { parameters, results, .. } = ty.kind() {
        for &ty in parameters.iter().chain(results) {
            require_lowerable(ty, declarations)?;
        }
        return Ok(());
    }
    if ty.is_int() || is_llvm(lowered_type(ty, declarations)) {
        return Ok(());
    }
    let advice = match Shaped::of(ty).map(|shaped| shaped.container) {
        Some(Container::Tensor) => "must be bufferized first",
        Some(Container::MemRef) => "has a layout that is not strided, or a named memory space",
        Some(Container::Vector) => "is scalable before its last dimension, or too long",
        None => "has no counterpart in LLVM",
    };
    Err(format!("`{}` {advice}", type_name(ty)))
}

fn is_llvm(lowered: Type) -> bool {
    match lowered.kind() {
        TypeKind::MemRef { .. } => false,
        TypeKind::Other { name, .. } => name.bytes().starts_with(b"llvm."),
        TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => is_llvm(element),
        TypeKind::Struct { fields, .. } => fields.iter().copied().all(is_llvm),
        _ => true,
    }
}
