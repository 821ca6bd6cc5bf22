//! The rules that apply whenever two expressions are combined.
//!
//! They decide which maps are equal, and so which types are. That is why there are neither more nor
//! fewer than MLIR has.

use super::Arithmetic::{self, Add, CeilDivide, FloorDivide, Modulo, Multiply};
use super::{Expression, Node};

/// What stands for `left` combined with `right`, unless that is as simple as it gets.
pub(super) fn simplified(
    arithmetic: Arithmetic,
    left: Expression,
    right: Expression,
) -> Option<Expression> {
    if let Some((first, second)) = left.as_constant().zip(right.as_constant()) {
        return arithmetic.apply(first, second).map(Expression::constant);
    }
    match arithmetic {
        Add | Multiply if belongs_after(left, right) => {
            Some(Expression::binary(arithmetic, right, left))
        }
        Add => sum(left, right),
        Multiply => product(left, right),
        Modulo => remainder(left, right.as_constant().filter(|&divisor| divisor > 0)?),
        FloorDivide | CeilDivide => {
            quotient(arithmetic, left, right.as_constant().filter(|&divisor| divisor != 0)?)
        }
    }
}

/// Dimensions come first, then symbols, then numbers. Lone variables go by their positions.
fn belongs_after(left: Expression, right: Expression) -> bool {
    match (left.node(), right.node()) {
        (Node::Constant(_), _) => true,
        (Node::Dimension(first), Node::Dimension(second))
        | (Node::Symbol(first), Node::Symbol(second)) => first > second,
        _ => right.has_dimension(|_| true) && !left.has_dimension(|_| true),
    }
}

fn sum(left: Expression, right: Expression) -> Option<Expression> {
    if right.as_constant() == Some(0) {
        return Some(left);
    }
    let [(first, first_factor), (second, second_factor)] =
        [left, right].map(|term| with_number(Multiply, term).unwrap_or((term, 1)));
    if first == second {
        return Some(first * Add.apply(first_factor, second_factor)?);
    }
    with_number_last(Add, left, right).or_else(|| as_remainder(left, right))
}

fn product(left: Expression, right: Expression) -> Option<Expression> {
    match right.as_constant() {
        Some(0) => Some(right),
        Some(1) => Some(left),
        _ => with_number_last(Multiply, left, right),
    }
}

/// `(x + 2) + 3` is `x + 5`, and `(x + 2) + y` is `(x + y) + 2`. So it is with products.
fn with_number_last(
    arithmetic: Arithmetic,
    left: Expression,
    right: Expression,
) -> Option<Expression> {
    let (rest, number) = with_number(arithmetic, left)?;
    let (rest, number) = match right.as_constant() {
        Some(other) => (rest, arithmetic.apply(number, other)?),
        None => (Expression::binary(arithmetic, rest, right), number),
    };
    Some(by_number(arithmetic, rest, number))
}

/// `x - (x floordiv q) * q` is `x mod q`.
fn as_remainder(left: Expression, right: Expression) -> Option<Expression> {
    let (scaled, factor) = with_number(Multiply, right)?;
    let (rounded, multiplier) = match sides(Multiply, scaled) {
        Some(both) if factor == -1 => both,
        _ => (scaled, Expression::constant(factor.checked_neg().filter(|&it| it > 0)?)),
    };
    (sides(FloorDivide, rounded)? == (left, multiplier))
        .then(|| Expression::binary(Modulo, left, multiplier))
}

fn quotient(arithmetic: Arithmetic, dividend: Expression, divisor: i64) -> Option<Expression> {
    if divisor == 1 {
        return Some(dividend);
    }
    if let Some((rest, factor)) = with_number(Multiply, dividend)
        && factor.checked_rem(divisor) == Some(0)
    {
        return Some(rest * (factor / divisor));
    }
    let (first, second) = sides(Add, dividend).filter(|_| arithmetic == FloorDivide)?;
    (is_multiple(first, divisor) || is_multiple(second, divisor))
        .then(|| by_number(FloorDivide, first, divisor) + by_number(FloorDivide, second, divisor))
}

fn remainder(dividend: Expression, divisor: i64) -> Option<Expression> {
    if is_multiple(dividend, divisor) {
        return Some(Expression::constant(0));
    }
    let rest = match dividend.node() {
        Node::Binary(Add, first, second) if is_multiple(first, divisor) => second,
        Node::Binary(Add, first, second) if is_multiple(second, divisor) => first,
        _ => with_number(Modulo, dividend).filter(|&(_, by)| by > 0 && by % divisor == 0)?.0,
    };
    Some(by_number(Modulo, rest, divisor))
}

fn is_multiple(expression: Expression, divisor: i64) -> bool {
    known_divisor(expression).is_multiple_of(divisor.unsigned_abs())
}

/// A number that divides every value of `expression`.
fn known_divisor(expression: Expression) -> u64 {
    match expression.node() {
        Node::Constant(number) => number.unsigned_abs(),
        Node::Dimension(_) | Node::Symbol(_) => 1,
        Node::Binary(Multiply, left, right) => {
            known_divisor(left).checked_mul(known_divisor(right)).unwrap_or(1)
        }
        Node::Binary(Add | Modulo, left, right) => {
            greatest_common_divisor(known_divisor(left), known_divisor(right))
        }
        Node::Binary(FloorDivide | CeilDivide, left, right) => {
            let whole = known_divisor(left);
            match right.as_constant().map(i64::unsigned_abs) {
                Some(by @ 1..) if whole.is_multiple_of(by) => whole / by,
                _ => 1,
            }
        }
    }
}

fn greatest_common_divisor(first: u64, second: u64) -> u64 {
    if second == 0 { first } else { greatest_common_divisor(second, first % second) }
}

/// The operands of `expression`, if it is this kind of `arithmetic`.
fn sides(arithmetic: Arithmetic, expression: Expression) -> Option<(Expression, Expression)> {
    match expression.node() {
        Node::Binary(found, left, right) if found == arithmetic => Some((left, right)),
        _ => None,
    }
}

/// Like [`sides`], if the right one is a number.
fn with_number(arithmetic: Arithmetic, expression: Expression) -> Option<(Expression, i64)> {
    let (left, right) = sides(arithmetic, expression)?;
    Some((left, right.as_constant()?))
}

fn by_number(arithmetic: Arithmetic, left: Expression, number: i64) -> Expression {
    Expression::binary(arithmetic, left, Expression::constant(number))
}
