//! Folds constants and `affine.apply` into the maps that use them.

use clave_ir::{Body, Constant, Editor, Folded, Op, Type, Value};
use clave_mlir::affine::{AffineMap, Expression, Node};
use clave_mlir::{AffineOperands, Values};

use super::rules::is_top_level;
use super::{AffineOp, Applied, bounds};
use crate::inspect::Inspect;
use crate::operation::{group_sizes, with_properties};

/// The most nodes that composing may give a result. Without a bound, a chain of maps that each use
/// their operand twice would double at every link.
const LARGEST_RESULT: usize = 64;

pub(super) fn fold_application(body: &Body, op: Op) -> Option<Folded> {
    let map = body.map(op, "map")?;
    let operands = body.operands(op);
    if map.results().len() == 1 {
        match map.result(0).node() {
            Node::Dimension(position) => return Some(Folded::Value(operands[position])),
            Node::Symbol(position) => {
                return Some(Folded::Value(operands[map.dimensions() + position]));
            }
            _ => {}
        }
    }
    let numbers = numbers(body, Applied { map, operands })?.into_iter();
    let is_least = AffineOp::of(body, op) == Some(AffineOp::Min);
    let number = if is_least { numbers.min() } else { numbers.max() };
    Some(Folded::Constant(Constant::integer(Type::INDEX, number?)))
}

/// The results of a map whose operands are all constants.
fn numbers(body: &Body, Applied { map, operands }: Applied<'_>) -> Option<Vec<i64>> {
    let known = operands.iter().map(|&operand| body.number(operand).map(Expression::constant));
    let known: Vec<Expression> = known.collect::<Option<_>>()?;
    let (dimensions, symbols) = known.split_at_checked(map.dimensions())?;
    map.results().map(|result| result.substitute(dimensions, symbols).as_constant()).collect()
}

/// Simplifies an operation whose last operands are those of its `map`.
pub(super) fn simplify_map(editor: &mut Editor, op: Op) {
    let Some(map) = editor.map(op, "map") else { return };
    let (head, operands) = editor.operands(op).split_at(editor.operands(op).len() - map.inputs());
    let Some((map, operands)) = simplified(editor, Applied { map, operands }) else { return };
    let operands = [head, &operands].concat();
    editor.set_operands(op, &operands);
    editor.set_operator(op, with_properties(*editor.operator(op), &[("map", map.into())]));
}

/// Removes a loop that never runs, and simplifies the bounds of any other.
pub(super) fn simplify_loop(editor: &mut Editor, op: Op) {
    let Some([lower, upper]) = bounds(editor, op) else { return };
    let initial = Values::from(editor.group(op, "initial"));
    if let Some(starts) = numbers(editor, lower.applied)
        && let Some(ends) = numbers(editor, upper.applied)
        && starts.iter().max() >= ends.iter().min()
    {
        return editor.replace_with_values(op, &initial);
    }
    let simpler = [lower.applied, upper.applied].map(|bound| simplified(editor, bound));
    if simpler == [None, None] {
        return;
    }
    let [new_lower, new_upper] = simpler;
    let lower = new_lower.unwrap_or((lower.applied.map, lower.applied.operands.into()));
    let upper = new_upper.unwrap_or((upper.applied.map, upper.applied.operands.into()));
    let properties = [
        ("lowerBoundMap", lower.0.into()),
        ("upperBoundMap", upper.0.into()),
        group_sizes(&[lower.1.len(), upper.1.len(), initial.len()]),
    ];
    editor.set_operands(op, &[&lower.1[..], &upper.1, &initial].concat());
    editor.set_operator(op, with_properties(*editor.operator(op), &properties));
}

/// The map with the constants and the applications among its operands folded in, and with each
/// other operand once, in the order of use. It gives nothing if that is the map as it is.
fn simplified(body: &Body, applied: Applied<'_>) -> Option<(AffineMap, Values)> {
    let mut composed = AffineOperands::default();
    let mut results = Vec::new();
    for result in applied.map.results() {
        let result = compose(body, result, applied, Depth::Outer, &mut composed);
        if result.size() > LARGEST_RESULT {
            return None;
        }
        results.push(result);
    }
    let (map, operands) = composed.finish(results);
    (map != applied.map || operands[..] != *applied.operands).then_some((map, operands))
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Outer,
    /// In an application that is a dimension of the outer map.
    InDimension,
    InSymbol,
}

fn compose(
    body: &Body,
    expression: Expression,
    applied: Applied<'_>,
    depth: Depth,
    composed: &mut AffineOperands,
) -> Expression {
    let (value, is_symbol) = match expression.node() {
        Node::Constant(_) => return expression,
        Node::Binary(arithmetic, left, right) => {
            let left = compose(body, left, applied, depth, composed);
            let right = compose(body, right, applied, depth, composed);
            return Expression::binary(arithmetic, left, right);
        }
        Node::Dimension(position) => (applied.operands[position], depth == Depth::InSymbol),
        Node::Symbol(position) => (applied.operands[applied.map.dimensions() + position], true),
    };
    if let Some(number) = body.number(value)
        && number != i64::MIN
    {
        return Expression::constant(number);
    }
    if depth == Depth::Outer
        && let Some(inner) = application(body, value)
    {
        let depth = if is_symbol { Depth::InSymbol } else { Depth::InDimension };
        return compose(body, inner.map.result(0), inner, depth, composed);
    }
    if is_symbol { composed.symbol(value) } else { composed.dimension(value) }
}

/// The application that gives `value`, if its symbols can be those of any operation.
fn application(body: &Body, value: Value) -> Option<Applied<'_>> {
    let op = AffineOp::Apply.defining(body, value)?;
    let applied = Applied { map: body.map(op, "map")?, operands: body.operands(op) };
    let symbols = &applied.operands[applied.map.dimensions()..];
    symbols.iter().all(|&symbol| is_top_level(body, symbol)).then_some(applied)
}
