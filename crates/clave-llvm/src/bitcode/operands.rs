//! Takes the operands of one record in order.

use clave_ir::{Int, limits};

use super::damaged;
use super::numbers::{decode_wide, meaning};
use super::stream::to_signed;
use crate::syntax::Parse;

/// The operands of a record that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'a>(pub &'a [u64]);

impl<'a> Operands<'a> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The next operand, which must be there.
    #[inline]
    pub fn next(&mut self) -> Parse<u64> {
        self.optional().ok_or_else(too_short)
    }

    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    /// The next operand. Records leave out the zeros at their end, and older versions know fewer.
    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    /// The next `count` operands.
    pub fn take(&mut self, count: u64) -> Parse<&'a [u64]> {
        self.0.split_off(..usize::try_from(count).unwrap_or(usize::MAX)).ok_or_else(too_short)
    }

    pub fn rest(&mut self) -> &'a [u64] {
        std::mem::take(&mut self.0)
    }

    /// What the next operand stands for in `table`. `what` names its kind for an error.
    #[inline]
    pub fn among<T: Copy>(&mut self, table: &[(u64, T)], what: &str) -> Parse<T> {
        let number = self.next()?;
        meaning(table, number).ok_or_else(|| unknown(what, number))
    }

    /// The element of `list` that the next operand is the index of.
    #[inline]
    pub fn index_into<'l, T>(&mut self, list: &'l [T], what: &str) -> Parse<&'l T> {
        element(list, self.next()?, what)
    }

    /// The characters up to a zero.
    pub fn terminated(&mut self) -> Parse<Vec<u8>> {
        let length = self.0.iter().position(|&operand| operand == 0).ok_or_else(too_short)?;
        let text = characters(self.take(length as u64)?);
        self.next()?;
        Ok(text)
    }

    /// The width of an integer.
    pub fn width(&mut self) -> Parse<u32> {
        match self.next()? {
            width if (1..=limits::INTEGER_WIDTH.into()).contains(&width) => Ok(width as u32),
            _ => Err(damaged("an integer has an impossible width")),
        }
    }

    /// The bounds of a range of integers of this `width`.
    pub fn range(&mut self, width: u32) -> Parse<[Int; 2]> {
        if width <= 64 {
            let low = Int::from_i64(width, to_signed(self.next()?));
            return Ok([low, Int::from_i64(width, to_signed(self.next()?))]);
        }
        let counts = self.next()?;
        let low = decode_wide(width, self.take(counts & u64::from(u32::MAX))?);
        Ok([low, decode_wide(width, self.take(counts >> 32)?)])
    }
}

/// The bytes that `operands` stand for.
pub(crate) fn characters(operands: &[u64]) -> Vec<u8> {
    operands.iter().map(|&operand| operand as u8).collect()
}

/// The element of `list` at `index`. `what` names its kind for an error.
#[inline]
pub(crate) fn element<'l, T>(list: &'l [T], index: u64, what: &str) -> Parse<&'l T> {
    usize::try_from(index)
        .ok()
        .and_then(|index| list.get(index))
        .ok_or_else(|| unknown(what, index))
}

/// The error for a `number` that stands for no `what`.
#[cold]
pub(crate) fn unknown(what: &str, number: u64) -> Box<clave_ir::Diagnostic> {
    damaged(&format!("there is no {what} {number}"))
}

#[cold]
fn too_short() -> Box<clave_ir::Diagnostic> {
    damaged("a record has too few operands")
}
