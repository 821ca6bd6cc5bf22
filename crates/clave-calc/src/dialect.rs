//! The `calc` dialect: exact fractions, and functions on them. Copy this file to start a dialect of
//! your own.
//!
//! A `!calc.ratio` is a numerator and a positive denominator of 64 bits each, in lowest terms. A
//! division by zero, or a result that does not fit, gives `0/0`, which spreads like a NaN. So
//! arithmetic never fails, and is pure.

use std::any::Any;
use std::sync::LazyLock;

use clave::ir::lower::{Emitter, TypeLowering};
use clave::ir::verify::{Check, Verifier};
use clave::ir::{
    Attr, Body, Constant, ConstantKind, Declarations, Dialect, Editor, Effects, Folded, Name, Op,
    OpDefinition, OpInfo, Opcode, Operator, Position, Predicate, Traits, Type, TypeKind, Value,
};
use clave::mlir::{Property, Syntax, Takes, TypeSyntax, attributes};
use clave::passes::rules::{Rule, Table, rules};
use clave::passes::{Environment, Pass, Reach};

/// The dialect, for [`Options::dialects`](clave::Options::dialects).
pub static DIALECT: Dialect = Dialect {
    name: "calc",
    ops: &[&FUNCTION, &RETURN, &CONSTANT, &ADD, &SUBTRACT, &MULTIPLY, &DIVIDE, &LESS, &PRINT],
    interfaces: &[
        &TypeSyntax {
            name: RATIO_NAME,
            check: |parameters| {
                if parameters.is_empty() { Ok(()) } else { Err("a ratio has no parameters".into()) }
            },
        },
        &TypeLowering(|ty, _| (ty == *RATIO).then(pair)),
    ],
};

/// A pass, for [`Options::pipeline`](clave::Options::pipeline).
pub static TRACE: Pass = Pass {
    names: &["calc-trace"],
    summary: "Prints each value that a function returns.",
    reach: Reach::Mandatory,
    run: trace,
};

const RATIO_NAME: &str = "calc.ratio";
pub(crate) static RATIO: LazyLock<Type> =
    LazyLock::new(|| Type::new(TypeKind::Other { name: Name::new(RATIO_NAME), parameters: &[] }));

/// One operation: what the passes may assume of it, how it is written, and what it means.
pub(crate) struct Operation {
    info: OpInfo,
    syntax: [&'static (dyn Any + Sync); 1],
    meaning: Meaning,
}

#[derive(Clone, Copy)]
enum Meaning {
    Function,
    Return,
    Constant,
    /// The sum, if the opcode is `Add`, or the difference, if it is `Sub`.
    Sum(Opcode),
    Product,
    Quotient,
    Less,
    Print,
}

const ARITHMETIC: Syntax =
    Syntax::new("left: T, right: T -> T").format("%left, %right attr-dict : T");
const UNARY: Syntax = Syntax::new("value: T").format("%value attr-dict : T");

pub(crate) static FUNCTION: Operation = Operation {
    info: OpInfo {
        effects: Effects::WRITE,
        ..pure("calc.func", Traits::FUNCTION.union(Traits::ISOLATED))
    },
    syntax: [&Syntax::FUNCTION],
    meaning: Meaning::Function,
};
pub(crate) static RETURN: Operation = Operation {
    info: pure("calc.return", Traits::TERMINATOR),
    syntax: [&UNARY],
    meaning: Meaning::Return,
};
static CONSTANT: Operation = Operation {
    info: pure("calc.constant", Traits::CONSTANT),
    syntax: [&Syntax::new("-> T")
        .properties(&[Property::required("value", Takes::Ints(Type::I64))])
        .format("$value attr-dict : T")
        .constant(read_constant, print_constant)],
    meaning: Meaning::Constant,
};
pub(crate) static ADD: Operation = Operation {
    info: pure("calc.add", Traits::COMMUTATIVE),
    syntax: [&ARITHMETIC],
    meaning: Meaning::Sum(Opcode::Add),
};
pub(crate) static SUBTRACT: Operation = Operation {
    info: pure("calc.sub", Traits::empty()),
    syntax: [&ARITHMETIC],
    meaning: Meaning::Sum(Opcode::Sub),
};
pub(crate) static MULTIPLY: Operation = Operation {
    info: pure("calc.mul", Traits::COMMUTATIVE),
    syntax: [&ARITHMETIC],
    meaning: Meaning::Product,
};
pub(crate) static DIVIDE: Operation = Operation {
    info: pure("calc.div", Traits::empty()),
    syntax: [&ARITHMETIC],
    meaning: Meaning::Quotient,
};
pub(crate) static LESS: Operation = Operation {
    info: pure("calc.less", Traits::empty()),
    syntax: [&ARITHMETIC.signature("left: T, right: T -> i1")],
    meaning: Meaning::Less,
};
pub(crate) static PRINT: Operation = Operation {
    info: OpInfo { effects: Effects::WRITE, ..pure("calc.print", Traits::empty()) },
    syntax: [&UNARY],
    meaning: Meaning::Print,
};

#[rustfmt::skip]
static RULES: &[Rule] = rules! { at;
    ({&ADD} x [const c]) if parts(c) == Some((0, 1)) => x;
    ({&SUBTRACT} x [const c]) if parts(c) == Some((0, 1)) => x;
    ({&MULTIPLY} x [const c]) if parts(c) == Some((1, 1)) => x;
    ({&DIVIDE} x [const c]) let Some(r) = reciprocal(c), => ({&MULTIPLY} x {at.constant(r)});
};

const fn pure(name: &'static str, traits: Traits) -> OpInfo {
    OpInfo { mlir: name, traits, ..OpInfo::PURE }
}

impl OpDefinition for Operation {
    fn info(&self) -> &OpInfo {
        &self.info
    }

    fn interfaces(&self) -> &[&(dyn Any + Sync)] {
        &self.syntax
    }

    fn verify(&self, verifier: &mut Verifier<'_>, op: Op) {
        verifier.record(check(verifier, op, self.meaning));
    }

    fn fold(&self, _: &Body, _: Op, operands: &[Option<&Constant>]) -> Option<Folded> {
        let &[left, right] = operands else { return None };
        let (a, b) = parts(left?)?;
        let (c, d) = parts(right?)?;
        Some(Folded::Constant(match self.meaning {
            Meaning::Sum(Opcode::Add) => ratio(a * d + c * b, b * d),
            Meaning::Sum(_) => ratio(a * d - c * b, b * d),
            Meaning::Product => ratio(a * c, b * d),
            Meaning::Quotient => ratio(a * d, b * c),
            Meaning::Less => Constant::bool(a * d < c * b),
            _ => return None,
        }))
    }

    fn canonicalize(&self, editor: &mut Editor, op: Op) {
        static TABLE: LazyLock<Table> = LazyLock::new(|| Table::new(&[RULES]));
        TABLE.rewrite(editor, op);
    }

    fn lower(&self, editor: &mut Editor, op: Op, declarations: &dyn Declarations) {
        let mut emitter = Emitter::new(editor, op, declarations);
        let operator = *emitter.operator(op);
        let inputs = emitter.inputs();
        match self.meaning {
            Meaning::Function => {
                emitter.set_operator(op, Operator { opcode: Opcode::Function, ..operator })
            }
            Meaning::Return => emitter.set_operator(op, Opcode::Return.into()),
            Meaning::Constant => emitter.replace(&inputs),
            Meaning::Print => {
                let halves = [0, 1].map(|index| emitter.extract(inputs[0], &[index], Type::I64));
                emitter.call("__calc_print", &halves, &[]);
                emitter.replace(&[]);
            }
            Meaning::Sum(_) | Meaning::Product | Meaning::Quotient | Meaning::Less => {
                let result = lower_arithmetic(&mut emitter, self.meaning, inputs[0], inputs[1]);
                emitter.replace(&[result]);
            }
        }
    }
}

/// Checks what the signatures leave open.
fn check(verifier: &Verifier<'_>, op: Op, meaning: Meaning) -> Check {
    let body = verifier.body;
    match meaning {
        Meaning::Function => {
            let gives_ratio = body.operator(op).subject.results() == [*RATIO];
            verifier.require(gives_ratio, "calc::result", op, "must return one `!calc.ratio`")?;
        }
        Meaning::Return => {
            let is_in_function = body
                .parent_op(op)
                .is_some_and(|parent| body.opcode(parent) == Opcode::of(&FUNCTION));
            verifier.require(
                is_in_function,
                "calc::placement",
                op,
                "must stand directly in a `calc.func`",
            )?;
        }
        _ => {}
    }
    for &operand in body.operands(op) {
        verifier.expect_type(op, operand, *RATIO)?;
    }
    Ok(())
}

/// Computes with `a/b` and `c/d` in 128 bits, where nothing overflows, and has the runtime reduce
/// the result.
fn lower_arithmetic(
    emitter: &mut Emitter<'_>,
    meaning: Meaning,
    left: Value,
    right: Value,
) -> Value {
    let [a, b, c, d] = [(left, 0), (left, 1), (right, 0), (right, 1)].map(|(ratio, index)| {
        let half = emitter.extract(ratio, &[index], Type::I64);
        emitter.emit(Opcode::SExt, &[half], Type::int(128))
    });
    // Lowering erases the products that go unused.
    let [ac, ad, bc, bd] =
        [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| emitter.binary(Opcode::Mul, x, y));
    let fraction = match meaning {
        Meaning::Sum(opcode) => [emitter.binary(opcode, ad, bc), bd],
        Meaning::Product => [ac, bd],
        Meaning::Quotient => [ad, bc],
        _ => return emitter.compare(Predicate::Slt, ad, bc),
    };
    let call = emitter.call("__calc_reduce", &fraction, &[pair()]);
    emitter.result(call)
}

/// What a ratio lowers to.
fn pair() -> Type {
    Type::structure(&[Type::I64, Type::I64])
}

/// The constant `numerator/denominator`. The runtime's `__calc_reduce` gives the same.
pub(crate) fn ratio(numerator: i128, denominator: i128) -> Constant {
    let mut divisor = numerator.abs();
    let mut rest = denominator.abs();
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    let reduce = |part: i128| i64::try_from(part.checked_div(divisor * denominator.signum())?).ok();
    let halves: [i64; 2] = reduce(numerator).zip(reduce(denominator)).unwrap_or((0, 0)).into();
    Constant {
        ty: *RATIO,
        kind: ConstantKind::Aggregate(halves.map(|half| Constant::integer(Type::I64, half)).into()),
    }
}

/// The numerator and denominator of a constant.
fn parts(constant: &Constant) -> Option<(i128, i128)> {
    let ConstantKind::Aggregate(halves) = &constant.kind else { return None };
    let half = |index: usize| halves.get(index)?.as_int()?.to_i64().map(i128::from);
    half(0).zip(half(1))
}

fn reciprocal(constant: &Constant) -> Option<Constant> {
    let (numerator, denominator) = parts(constant)?;
    // This is the one numerator that cannot become a denominator.
    (numerator != i64::MIN.into()).then(|| ratio(denominator, numerator))
}

fn read_constant(value: Attr) -> Result<Constant, String> {
    match attributes::ints(value)[..] {
        [numerator, denominator] => Ok(ratio(numerator.into(), denominator.into())),
        _ => Err("needs a numerator and a denominator".into()),
    }
}

fn print_constant(constant: &Constant) -> Option<Attr> {
    if constant.ty != *RATIO {
        return None;
    }
    let (numerator, denominator) = parts(constant)?;
    Some(attributes::int_array(Type::I64, [numerator as i64, denominator as i64]))
}

fn trace(editor: &mut Editor, _: &dyn Environment) {
    let returns: Vec<Op> =
        editor.all_ops().filter(|&op| editor.opcode(op) == Opcode::of(&RETURN)).collect();
    for op in returns {
        let value = editor.operands(op)[0];
        editor.create(Position::Before(op), Opcode::of(&PRINT), &[value], &[]);
    }
}
