//! Structured control flow, built by hand.

use clave_ir::{Block, Body, Builder, Constant, Editor, Op, Opcode, Type, Value};

use super::canonicalize;
use crate::alone::Alone;

/// A function of a condition and a number, which returns what `build` gives, after `canonicalize`.
fn canonical(build: impl FnOnce(&mut Builder, Block, Value, Value) -> Value) -> Body {
    let mut builder = Builder::new(Opcode::Function);
    let region = builder.add_regions(builder.root(), 1).get(0);
    let entry = builder.append_new_block(region);
    let [condition, number] = [Type::I1, Type::I32].map(|ty| builder.add_argument(entry, ty));
    let result = build(&mut builder, entry, condition, number);
    builder.append(entry, Opcode::Return, &[result], &[]);
    let mut editor = Editor::new(builder.finish());
    canonicalize(&mut editor, &Alone::default());
    editor.finish().0
}

fn opcodes(body: &Body) -> Vec<Opcode> {
    body.all_ops().map(|op| body.opcode(op)).collect()
}

fn product(builder: &mut Builder, block: Block, left: Value, right: Value) -> Value {
    let op = builder.append(block, Opcode::Mul, &[left, right], &[Type::I32]);
    builder.result(op)
}

/// An `If` that gives `(x * x, x)` or `(x, 7)`.
fn choice(builder: &mut Builder, block: Block, condition: Value, x: Value) -> Op {
    let op = builder.append(block, Opcode::If, &[condition], &[Type::I32; 2]);
    let regions = builder.add_regions(op, 2);
    let [then, otherwise] = [0, 1].map(|index| builder.append_new_block(regions.get(index)));
    let square = product(builder, then, x, x);
    let seven = builder.constant(Constant::integer(Type::I32, 7));
    builder.append(then, Opcode::Yield, &[square, x], &[]);
    builder.append(otherwise, Opcode::Yield, &[x, seven], &[]);
    op
}

/// The power of `x` that a `For` gives, which also carries `x` along unchanged.
fn power(builder: &mut Builder, block: Block, trips: i64, x: Value) -> Value {
    let [lower, upper, step] =
        [0, trips, 1].map(|bound| builder.constant(Constant::integer(Type::INDEX, bound)));
    let op = builder.append(block, Opcode::For, &[lower, upper, step, x, x], &[Type::I32; 2]);
    let region = builder.add_regions(op, 1).get(0);
    let body = builder.append_new_block(region);
    let [_, base, partial] =
        [Type::INDEX, Type::I32, Type::I32].map(|ty| builder.add_argument(body, ty));
    let next = product(builder, body, partial, base);
    builder.append(body, Opcode::Yield, &[base, next], &[]);
    builder.results(op).get(1)
}

#[test]
fn an_if_keeps_only_what_is_chosen_and_used() {
    let simplified = |constant: Option<bool>, result| {
        opcodes(&canonical(|builder, block, condition, x| {
            let condition = constant.map_or(condition, |bit| builder.constant(Constant::bool(bit)));
            let op = choice(builder, block, condition, x);
            builder.results(op).get(result)
        }))
    };
    assert_eq!(simplified(Some(true), 0), [Opcode::Mul, Opcode::Return]);
    assert_eq!(simplified(Some(false), 0), [Opcode::Return]);
    assert_eq!(
        simplified(None, 0),
        [Opcode::If, Opcode::Mul, Opcode::Yield, Opcode::Yield, Opcode::Return]
    );
    assert_eq!(simplified(None, 1), [Opcode::Select, Opcode::Return]);
}

#[test]
fn a_for_keeps_only_the_trips_and_values_that_it_needs() {
    let [never, once, often] =
        [0, 1, 5].map(|trips| canonical(|builder, block, _, x| power(builder, block, trips, x)));
    assert_eq!(opcodes(&never), [Opcode::Return]);
    assert_eq!(opcodes(&once), [Opcode::Mul, Opcode::Return]);
    let shapes: Vec<_> =
        often.all_ops().map(|op| (often.opcode(op), often.operands(op).len())).collect();
    assert_eq!(
        shapes,
        [(Opcode::For, 4), (Opcode::Mul, 2), (Opcode::Yield, 1), (Opcode::Return, 1)]
    );
}
