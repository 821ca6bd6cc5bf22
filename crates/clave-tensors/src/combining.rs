//! The ways in which reductions combine two values.

use clave_ir::{Attr, Constant, ConstantKind, DataLayout, Int, Opcode, Type, eval};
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

/// The number `value` as a float of type `ty`.
pub(crate) fn float(ty: Type, value: f64) -> Option<Constant> {
    let bits = Int::from_i64(64, value.to_bits() as i64);
    let double = Constant { ty: Type::F64, kind: ConstantKind::Float(bits) };
    let conversion = match ty.float_kind()?.width() {
        64 => return Some(double),
        ..64 => Opcode::FloatTrunc,
        _ => Opcode::FloatExt,
    };
    eval(&conversion.into(), &[&double], ty, DataLayout::default())
}

/// Conversions do not fold a NaN, so it is made of an infinity: the bit below the lowest that is
/// set there makes it quiet.
fn quiet_nan(ty: Type) -> Option<Constant> {
    let ConstantKind::Float(infinity) = float(ty, f64::INFINITY)?.kind else { return None };
    let bits = infinity.or(&infinity.shift_right_unsigned(1));
    Some(Constant { ty, kind: ConstantKind::Float(bits) })
}

/// The number of type `ty` that changes no other under `opcode`. A sum starts with 0, but adding
/// that would change -0.
pub(crate) fn identity(opcode: Opcode, ty: Type) -> Option<Constant> {
    if opcode == Opcode::FAdd { float(ty, -0.0) } else { neutral(opcode, ty) }
}

/// The number of type `ty` that a reduction by `opcode` starts with.
pub(crate) fn neutral(opcode: Opcode, ty: Type) -> Option<Constant> {
    let Some(width) = ty.int_width() else {
        return match opcode {
            Opcode::FAdd => float(ty, 0.0),
            Opcode::FMul => float(ty, 1.0),
            Opcode::Minimum => float(ty, f64::INFINITY),
            Opcode::Maximum => float(ty, f64::NEG_INFINITY),
            _ => quiet_nan(ty),
        };
    };
    let least = i64::MIN >> 64u32.checked_sub(width)?;
    let number = match opcode {
        Opcode::Mul => 1,
        Opcode::And | Opcode::UMin => -1,
        Opcode::SMax => least,
        Opcode::SMin => !least,
        _ => 0,
    };
    Some(Constant::integer(ty, number))
}
