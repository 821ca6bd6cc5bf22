//! Constants, for initializers and for [`FunctionBuilder::constant`](crate::FunctionBuilder).
//! One that does not fit its type is an error where it is used.

use clave_ir::{Constant, ConstantKind, Int, Name, Symbol, Type};

/// The integer of type `ty` with the low bits of `value`, or with its sign in any further ones.
pub fn int(ty: Type, value: i64) -> Constant {
    let width = ty.int_width().filter(|_| crate::checks::value_type(ty).is_ok()).unwrap_or(64);
    Constant { ty, kind: ConstantKind::Int(Int::from_i64(width, value)) }
}

/// A number of type `f32`.
pub fn single(value: f32) -> Constant {
    Constant { ty: Type::F32, kind: ConstantKind::Float(Int::from_u64(32, value.to_bits().into())) }
}

/// A number of type `f64`.
pub fn double(value: f64) -> Constant {
    Constant { ty: Type::F64, kind: ConstantKind::Float(Int::from_u64(64, value.to_bits())) }
}

/// An array of `i8`.
pub fn bytes(bytes: impl AsRef<[u8]>) -> Constant {
    let bytes = bytes.as_ref();
    let ty = Type::array(Type::I8, bytes.len() as u64);
    Constant { ty, kind: ConstantKind::Bytes(bytes.into()) }
}

/// A structure, an array or a vector of type `ty`.
pub fn aggregate(ty: Type, members: impl IntoIterator<Item = Constant>) -> Constant {
    Constant { ty, kind: ConstantKind::Aggregate(members.into_iter().collect()) }
}

/// The address of the function or variable that the module calls `name`.
pub fn address_of(name: &str) -> Constant {
    Constant::symbol(Symbol::external(Name::new(name)))
}
