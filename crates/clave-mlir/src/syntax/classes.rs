//! The classes of types that a signature can ask for.

use clave_ir::{Type, TypeKind};

use crate::types::{
    self, Container, Shaped, element, float_width, is_memref, is_signless, lane, suits_llvm,
};

pub(super) struct Class {
    pub name: &'static str,
    /// How a message asks for it.
    pub wanted: &'static str,
    pub holds: fn(Type) -> bool,
}

macro_rules! classes {
    ($($name:literal, $wanted:literal, $holds:expr;)*) => {
        pub(super) static CLASSES: &[Class] = &[$(Class { name: $name, wanted: $wanted, holds: $holds }),*];
    };
}

classes! {
    "int", "a signless integer or `index`", is_int;
    "signless", "a signless integer", is_signless;
    "any-int", "an integer or `index`", |ty| ty == Type::INDEX || types::integer(ty).is_some();
    "float", "a float", is_float;
    "number", "a signless integer or a float", is_number;
    "int-like", "signless integers or indices", |ty| is_int(lane(ty));
    "signless-like", "signless integers", |ty| is_signless(lane(ty));
    "float-like", "floats", |ty| is_float(lane(ty));
    "bool-like", "values of type `i1`", |ty| lane(ty) == Type::I1;
    "int-shaped", "signless integers or indices", |ty| is_int(element(ty));
    "number-shaped", "signless integers or floats", |ty| is_number(element(ty));
    "memref", "a ranked memref", |ty| matches!(ty.kind(), TypeKind::MemRef { .. });
    "any-memref", "a memref", is_memref;
    "strided", "a strided memref", is_strided;
    "tensor", "a ranked tensor", is_ranked_tensor;
    "any-tensor", "a tensor", types::is_tensor;
    "indexable", "a ranked tensor or memref", |ty| is_ranked_tensor(ty) || matches!(ty.kind(), TypeKind::MemRef { .. });
    "any-vector", "a vector", types::is_vector;
    "mask", "a vector of `i1`", |ty| types::is_vector(ty) && element(ty) == Type::I1;
    "function", "a function", |ty| matches!(ty.kind(), TypeKind::Function { .. });
    "pointer", "a pointer", Type::is_pointer;
    "vector", "a vector of one dimension", Type::is_vector;
    "llvm", "a type that LLVM has", suits_llvm;
    "llvm-int", "signless integers", |ty| is_signless(ty.scalar());
    "llvm-float", "floats", |ty| is_float(ty.scalar());
    "llvm-pointer", "pointers", |ty| ty.scalar().is_pointer();
    "llvm-ordered", "signless integers or pointers", |ty| is_signless(ty.scalar()) || ty.scalar().is_pointer();
}

fn is_int(ty: Type) -> bool {
    ty.is_int() || is_signless(ty)
}

fn is_strided(ty: Type) -> bool {
    is_memref(ty) && Shaped::of(ty).is_some_and(|memref| memref.strides().is_some())
}

fn is_ranked_tensor(ty: Type) -> bool {
    Shaped::of(ty)
        .is_some_and(|shaped| shaped.container == Container::Tensor && shaped.shape.is_some())
}

fn is_float(ty: Type) -> bool {
    float_width(ty).is_some()
}

fn is_number(ty: Type) -> bool {
    is_signless(ty) || is_float(ty)
}
