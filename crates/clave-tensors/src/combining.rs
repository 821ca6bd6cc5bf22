//! The ways in which reductions combine two values.

use clave_ir::{Attr, Constant, DataLayout, Opcode, Type, eval};
use clave_mlir::types::{element, float_width};
use clave_mlir::{Property, Takes};

/// One way to combine values.
pub(crate) struct Combining {
    /// What the `vector` dialect calls it.
    word: &'static str,
    on_integers: Option<Opcode>,
    on_floats: Option<Opcode>,
}

macro_rules! kinds {
    ($($word:literal: $integers:expr, $floats:expr;)*) => {
        /// `#vector.kind`.
        pub(crate) const KIND: Takes = Takes::Choice("#vector.kind", &[$($word),*]);

        static KINDS: &[Combining] = {
            use Opcode::*;
            &[$(Combining { word: $word, on_integers: $integers, on_floats: $floats }),*]
        };
    };
}

kinds! {
    "add": Some(Add), Some(FAdd);
    "mul": Some(Mul), Some(FMul);
    "minui": Some(UMin), None;
    "minsi": Some(SMin), None;
    "maxui": Some(UMax), None;
    "maxsi": Some(SMax), None;
    "and": Some(And), None;
    "or": Some(Or), None;
    "xor": Some(Xor), None;
    "minnumf": None, Some(MinNum);
    "maxnumf": None, Some(MaxNum);
    "minimumf": None, Some(Minimum);
    "maximumf": None, Some(Maximum);
}

pub(crate) const REQUIRED_KIND: Property = Property::required("kind", KIND);
pub(crate) const OPTIONAL_KIND: Property = Property::optional("kind", KIND);

/// The opcode that combines values of type `ty` as `kind` says. With no kind, it adds.
pub(crate) fn combiner(kind: Option<Attr>, ty: Type) -> Option<Opcode> {
    let word = kind.map_or("add", |kind| KIND.word(kind));
    let combining = KINDS.iter().find(|combining| combining.word == word)?;
    if float_width(element(ty)).is_some() { combining.on_floats } else { combining.on_integers }
}

macro_rules! reductions {
    ($($word:literal: $opcode:expr;)*) => {
        /// A reduction of `affine.parallel`.
        pub(crate) const REDUCTION: Takes = Takes::Quoted(&[$($word),*]);

        static REDUCTIONS: &[Option<Opcode>] = {
            use Opcode::*;
            &[$($opcode),*]
        };
    };
}

reductions! {
    "addf": Some(FAdd);
    "addi": Some(Add);
    "andi": Some(And);
    "assign": None;
    "maximumf": Some(Maximum);
    "maxnumf": Some(MaxNum);
    "maxs": Some(SMax);
    "maxu": Some(UMax);
    "minimumf": Some(Minimum);
    "minnumf": Some(MinNum);
    "mins": Some(SMin);
    "minu": Some(UMin);
    "mulf": Some(FMul);
    "muli": Some(Mul);
    "ori": Some(Or);
    "xori": Some(Xor);
}

/// The opcode of a [`REDUCTION`]. An assignment has none.
pub(crate) fn reducer(reduction: Attr) -> Option<Opcode> {
    REDUCTIONS[REDUCTION.index(reduction)?]
}

/// The number 1 of an integer or float type.
pub(crate) fn one(ty: Type) -> Option<Constant> {
    if ty.is_int() {
        return Some(Constant::integer(ty, 1));
    }
    eval(&Opcode::UnsignedToFloat.into(), &[&Constant::bool(true)], ty, DataLayout::default())
}
