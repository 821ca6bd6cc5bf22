//! Chains of casts, and arithmetic that can be done in the narrow type that its result is cut to.

use clave_ir::{Flags, Opcode, Value};

use crate::analysis::Bits;
use crate::rules::{NSW, NUW, Rule, Site, rules};

pub(super) static RULES: &[Rule] = rules! { at;
    // Chains
    ([ZExt SExt Trunc] (ZExt.f x)) => (ZExt:f x);
    ([SExt Trunc] (SExt x)) => (SExt x);
    (Trunc.f (Trunc.g x)) => (Trunc:{f & g} x);
    (ZExt (Trunc:NUW x)) => (ZExt x);
    (SExt (Trunc:NSW x)) => (SExt x);
    (ZExt (Trunc@v x)) if at.possible(x).fits_unsigned(at.width_of(v)) => (ZExt x);
    (SExt (Trunc@v x)) if at.fits_signed(x, at.width_of(v)) => (SExt x);
    (ZExt (Trunc@v x)) if at.fits(x) => (And x [Bits::low(at.width(), at.width_of(v))]);
    (ZExt (And! (Trunc x) [c])) if at.fits(x) => (And x [c]);
    (ZExt (LShr! (Trunc@v x) [c])) if at.fits(x) && at.possible(x).fits_unsigned(at.width_of(v)) => (LShr x [c]);
    (SExt x) if at.is_non_negative(x) => (ZExt:{Flags::NON_NEGATIVE} x);

    // Parts that are cut off
    (Trunc ([Or Xor Add] x y)) if at.possible(y).trailing_zeros() >= at.width() => (Trunc x);
    (Trunc (And x [c])) if c.resize_unsigned(at.width()) == -1 => (Trunc x);
    (Trunc (AShr! x [c])) if c.amount() + at.width() <= at.width_of(x) => (Trunc (LShr x [c]));

    // Narrower arithmetic
    (Trunc ([Add Sub Mul And Or Xor]=o! x y)) if is_register(at) && (is_narrow(at, x) || is_narrow(at, y))
        => ({o} (Trunc x) (Trunc y));
    (Trunc (Shl! x [c])) if is_register(at) && c.amount() < at.width() => (Shl (Trunc x) [c]);
    (Trunc (LShr! (SExt x) [c])) if at.fits(x) && c.amount() < at.width() && c.amount() + at.width() <= c.width()
        => (AShr x [c]);
    (Trunc ([Or Xor]=o! (Shl! x [c]) y)) if is_register(at) && is_narrow(at, x) && c.amount() < at.width()
        => ({o} (Shl (Trunc x) [c]) (Trunc y));
};

/// Whether arithmetic in the type of the result is as cheap as any.
fn is_register(at: &Site<'_>) -> bool {
    matches!(at.width(), 8 | 16 | 32) || at.environment.layout().is_native_width(at.width())
}

/// Whether it costs nothing to have `value` in the type of the result.
fn is_narrow(at: &Site<'_>, value: Value) -> bool {
    let extension = at.definition(value, &[Opcode::ZExt, Opcode::SExt]);
    at.editor.as_int(value).is_some()
        || extension.is_some_and(|op| at.width_of(at.editor.operands(op)[0]) <= at.width())
}
