//! Sums of scaled values that do not change in a loop.

use clave_ir::{Editor, Value};
use smallvec::{SmallVec, smallvec};

/// How a value is brought to the width of a sum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) enum Widening {
    /// It is at least that wide, and its low bits count.
    None,
    Signed,
    Unsigned,
}

/// A scaled integer, or the address of a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Term {
    pub value: Value,
    pub widening: Widening,
    pub factor: i64,
}

/// `constant + terms`, wrapping at a width of at most 64 bits. Equal sums have equal forms.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Linear {
    pub width: u32,
    /// Read as signed, like the factors.
    pub constant: i64,
    /// In the order of their values.
    pub terms: SmallVec<[Term; 3]>,
}

/// The low `width` bits of `number`, read as signed.
pub(crate) fn wrap(number: i64, width: u32) -> i64 {
    number << (64 - width) >> (64 - width)
}

impl Linear {
    pub fn constant(width: u32, number: i64) -> Self {
        Self { width, constant: wrap(number, width), terms: SmallVec::new() }
    }

    /// `value` alone.
    pub fn of(width: u32, value: Value, widening: Widening) -> Self {
        Self { width, constant: 0, terms: smallvec![Term { value, widening, factor: 1 }] }
    }

    /// The sum read as signed, if it has no terms.
    pub fn as_signed(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The sum read as unsigned, if it has no terms.
    pub fn as_unsigned(&self) -> Option<u64> {
        Some(self.as_signed()? as u64 & u64::MAX >> (64 - self.width))
    }

    /// The term that is all of the sum, if there is one.
    pub fn as_term(&self) -> Option<Term> {
        match self.terms[..] {
            [term] if term.factor == 1 && self.constant == 0 => Some(term),
            _ => None,
        }
    }

    pub fn offset(&self, number: i64) -> Self {
        Self { constant: wrap(self.constant.wrapping_add(number), self.width), ..self.clone() }
    }

    pub fn without_constant(&self) -> Self {
        Self { constant: 0, ..self.clone() }
    }

    pub fn times(&self, factor: i64) -> Self {
        Self::constant(self.width, 0).plus_multiple(self, factor)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus_multiple(other, -1)
    }

    /// This sum plus `factor` times `other`.
    pub fn plus_multiple(&self, other: &Self, factor: i64) -> Self {
        let mut sum = self.offset(other.constant.wrapping_mul(factor));
        for term in &other.terms {
            let key = |term: &Term| (term.value, term.widening);
            let index = sum.terms.binary_search_by_key(&key(term), key).unwrap_or_else(|index| {
                sum.terms.insert(index, Term { factor: 0, ..*term });
                index
            });
            let total = sum.terms[index].factor.wrapping_add(term.factor.wrapping_mul(factor));
            sum.terms[index].factor = wrap(total, self.width);
        }
        sum.terms.retain(|term| term.factor != 0);
        sum
    }

    /// Whether it is a multiple of `divisor` whatever its terms are.
    pub fn is_multiple_of(&self, divisor: u64) -> bool {
        let divides = |number: i64| number.unsigned_abs().is_multiple_of(divisor);
        match self.as_unsigned() {
            Some(number) => number.is_multiple_of(divisor),
            None => {
                divisor.is_power_of_two()
                    && divides(self.constant)
                    && self.terms.iter().all(|term| divides(term.factor))
            }
        }
    }

    /// The pointer that an address is derived from, unless that is null.
    pub fn base(&self, editor: &Editor) -> Option<Value> {
        self.terms.iter().map(|term| term.value).find(|&value| editor.type_of(value).is_pointer())
    }
}

/// A value that is `start + step * round`, where the first round is 0.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Progression {
    pub start: Linear,
    pub step: i64,
}

impl Progression {
    /// One that never changes.
    pub fn fixed(start: Linear) -> Self {
        Self { start, step: 0 }
    }

    /// This one plus `factor` times `other`.
    pub fn plus_multiple(&self, other: &Self, factor: i64) -> Self {
        let step = self.step.wrapping_add(other.step.wrapping_mul(factor));
        let start = self.start.plus_multiple(&other.start, factor);
        Self { step: wrap(step, start.width), start }
    }

    pub fn times(&self, factor: i64) -> Self {
        Self::fixed(Linear::constant(self.start.width, 0)).plus_multiple(self, factor)
    }

    pub fn offset(&self, number: i64) -> Self {
        Self { start: self.start.offset(number), step: self.step }
    }

    /// How far it always lies past `other`, if that is a constant.
    pub fn distance_from(&self, other: &Self) -> Option<i64> {
        if self.step != other.step || self.start.terms != other.start.terms {
            return None;
        }
        Some(wrap(self.start.constant.wrapping_sub(other.start.constant), self.start.width))
    }
}
