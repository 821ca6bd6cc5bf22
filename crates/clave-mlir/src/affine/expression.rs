//! Affine expressions.

use std::ops::{Add, Mul, Neg, Sub};

use clave_ir::{Attr, AttrKind, limits};

use super::simplify::simplified;
use crate::attributes::tagged;
use crate::types::{DYNAMIC, Extents, product, sum};

const DIMENSION: &[u8] = b"$dimension";
const SYMBOL: &[u8] = b"$symbol";

/// An expression over the dimensions and symbols of a map. It is interned, so comparing two is
/// comparing integers.
///
/// Making one simplifies it just as far as MLIR does, so two are equal here if they are equal
/// there. MLIR takes `d1 + d0` for `d0 + d1`, but tells `d0 * 2 + d1 + d0` from `d0 * 3 + d1`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Expression(pub(super) Attr);

/// What an [`Expression`] is made of.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Node {
    /// A number.
    Constant(i64),
    /// The dimension at this position.
    Dimension(usize),
    /// The symbol at this position.
    Symbol(usize),
    /// Two expressions, combined.
    Binary(Arithmetic, Expression, Expression),
}

/// The ways to combine two expressions. A difference is a sum with a product by -1.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arithmetic {
    /// `+`.
    Add,
    /// `*`.
    Multiply,
    /// `mod`, which is never negative.
    Modulo,
    /// `floordiv`.
    FloorDivide,
    /// `ceildiv`.
    CeilDivide,
}

impl Arithmetic {
    pub(crate) const ALL: [Self; 5] =
        [Self::Add, Self::Multiply, Self::Modulo, Self::FloorDivide, Self::CeilDivide];

    /// How it is written, which is also the tag of its attribute.
    pub(crate) fn word(self) -> &'static str {
        ["+", "*", "mod", "floordiv", "ceildiv"][self as usize]
    }

    /// The result for two numbers, unless it overflows or is not defined.
    pub(super) fn apply(self, left: i64, right: i64) -> Option<i64> {
        let is_inexact = || left % right != 0;
        let is_negative = (left < 0) != (right < 0);
        let result = match self {
            Self::Add => left.checked_add(right)?,
            Self::Multiply => left.checked_mul(right)?,
            Self::Modulo if right < 1 => return None,
            Self::Modulo => left.rem_euclid(right),
            Self::FloorDivide => left.checked_div(right)? - i64::from(is_inexact() && is_negative),
            Self::CeilDivide => left.checked_div(right)? + i64::from(is_inexact() && !is_negative),
        };
        // The text cannot write the smallest number, since it is the negation of none.
        (result != i64::MIN).then_some(result)
    }
}

impl Expression {
    /// A number.
    pub fn constant(value: i64) -> Self {
        Self(Attr::int(value))
    }

    /// The dimension at `position`.
    pub fn dimension(position: usize) -> Self {
        Self(tagged(DIMENSION, &[Attr::int(position as i64)]))
    }

    /// The symbol at `position`.
    pub fn symbol(position: usize) -> Self {
        Self(tagged(SYMBOL, &[Attr::int(position as i64)]))
    }

    /// `left` combined with `right`.
    pub fn binary(arithmetic: Arithmetic, left: Self, right: Self) -> Self {
        simplified(arithmetic, left, right)
            .unwrap_or_else(|| Self(tagged(arithmetic.word().as_bytes(), &[left.0, right.0])))
    }

    /// What the expression is made of.
    pub fn node(self) -> Node {
        node(self.0).expect("a map checks its expressions")
    }

    /// The number that it is.
    pub fn as_constant(self) -> Option<i64> {
        self.0.as_int()
    }

    /// The position of the dimension that it is.
    pub fn as_dimension(self) -> Option<usize> {
        if let Node::Dimension(position) = self.node() { Some(position) } else { None }
    }

    /// Calls `visit` with each dimension and symbol, in the order of the text.
    pub fn visit_variables(self, visit: &mut impl FnMut(Node)) {
        match self.node() {
            Node::Constant(_) => {}
            Node::Binary(_, left, right) => {
                left.visit_variables(visit);
                right.visit_variables(visit);
            }
            variable => visit(variable),
        }
    }

    /// Whether a dimension whose position passes `test` occurs in it.
    pub fn has_dimension(self, test: impl Fn(usize) -> bool + Copy) -> bool {
        match self.node() {
            Node::Dimension(position) => test(position),
            Node::Binary(_, left, right) => left.has_dimension(test) || right.has_dimension(test),
            Node::Constant(_) | Node::Symbol(_) => false,
        }
    }

    /// The number of its nodes.
    pub fn size(self) -> usize {
        match self.node() {
            Node::Binary(_, left, right) => 1 + left.size() + right.size(),
            _ => 1,
        }
    }

    /// The expression with these in the places of its dimensions and symbols.
    pub fn substitute(self, dimensions: &[Self], symbols: &[Self]) -> Self {
        match self.node() {
            Node::Constant(_) => self,
            Node::Dimension(position) => dimensions[position],
            Node::Symbol(position) => symbols[position],
            Node::Binary(arithmetic, left, right) => Self::binary(
                arithmetic,
                left.substitute(dimensions, symbols),
                right.substitute(dimensions, symbols),
            ),
        }
    }

    /// The factor of each of `dimensions`, and last the constant, unless the expression divides.
    /// Whatever depends on a symbol is [dynamic](DYNAMIC).
    pub fn factors(self, dimensions: usize) -> Option<Extents> {
        let mut factors = Extents::from_elem(0, dimensions + 1);
        self.add_factors(1, &mut factors)?;
        Some(factors)
    }

    fn add_factors(self, scale: i64, factors: &mut [i64]) -> Option<()> {
        let last = factors.len() - 1;
        match self.node() {
            Node::Constant(value) => factors[last] = sum(factors[last], product(value, scale)),
            Node::Dimension(position) => factors[position] = sum(factors[position], scale),
            Node::Symbol(_) => factors[last] = DYNAMIC,
            Node::Binary(Arithmetic::Add, left, right) => {
                left.add_factors(scale, factors)?;
                right.add_factors(scale, factors)?;
            }
            Node::Binary(Arithmetic::Multiply, left, right) => {
                let (scaled, by) =
                    if right.has_dimension(|_| true) { (right, left) } else { (left, right) };
                scaled.add_factors(product(scale, by.as_constant().unwrap_or(DYNAMIC)), factors)?;
            }
            Node::Binary(..) => return None,
        }
        Some(())
    }
}

fn node(attr: Attr) -> Option<Node> {
    let (tag, items) = match attr.kind() {
        AttrKind::Int(value) => return Some(Node::Constant(value)),
        AttrKind::Tagged(tag, items) => (tag.bytes(), items),
        _ => return None,
    };
    match (tag, items) {
        (DIMENSION, [position]) => Some(Node::Dimension(position.as_int()? as usize)),
        (SYMBOL, [position]) => Some(Node::Symbol(position.as_int()? as usize)),
        (_, &[left, right]) => {
            let arithmetic = Arithmetic::ALL.into_iter().find(|it| it.word().as_bytes() == tag)?;
            Some(Node::Binary(arithmetic, Expression(left), Expression(right)))
        }
        _ => None,
    }
}

/// Whether `attr`, which may come from any bytecode, is an expression over this many variables.
pub(super) fn is_expression(attr: Attr, dimensions: usize, symbols: usize, depth: usize) -> bool {
    match node(attr) {
        None => false,
        Some(Node::Constant(_)) => true,
        Some(Node::Dimension(position)) => position < dimensions,
        Some(Node::Symbol(position)) => position < symbols,
        Some(Node::Binary(_, left, right)) => {
            let is_part = |part: Expression| is_expression(part.0, dimensions, symbols, depth + 1);
            depth < 2 * limits::NESTING && is_part(left) && is_part(right)
        }
    }
}

impl Add for Expression {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::binary(Arithmetic::Add, self, other)
    }
}

impl Sub for Expression {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::binary(Arithmetic::Add, self, -other)
    }
}

impl Mul<i64> for Expression {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        Self::binary(Arithmetic::Multiply, self, Self::constant(factor))
    }
}

impl Neg for Expression {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}
