//! The LangRef's integer operations at small widths, written apart from `eval` so that each checks
//! the other.

use clave_ir::{Body, ConstantKind, Definition, Flags, Opcode, Operator, Predicate, Shape, Value};

/// What computing a value gives.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Outcome {
    /// These bits, read as unsigned.
    Number(i64),
    Poison,
    /// Undefined behaviour.
    Undefined,
}

pub fn knows(opcode: &Opcode) -> bool {
    use Opcode::{ByteSwap, CeilSDiv, CeilUDiv, FloorSDiv, IntCompare, SExt, Select, Trunc, ZExt};
    matches!(opcode, IntCompare | Select | Trunc | ZExt | SExt)
        || matches!(opcode.info().shape, Shape::Int(_))
            && !matches!(opcode, ByteSwap | CeilSDiv | CeilUDiv | FloorSDiv)
}

/// The outcome of `value` for each combination of parameters, poison included.
pub fn outcomes(body: &Body, value: Value) -> Vec<Outcome> {
    let parameters = body.arguments(body.entry().unwrap());
    let options: Vec<i64> =
        parameters.iter().map(|&parameter| (1 << width_of(body, parameter)) + 1).collect();
    let mut inputs = vec![Outcome::Poison; options.len()];
    let run = |mut combination: i64| {
        for (input, count) in inputs.iter_mut().zip(&options) {
            *input = if combination % count == 0 {
                Outcome::Poison
            } else {
                Outcome::Number(combination % count - 1)
            };
            combination /= count;
        }
        compute(body, value, &inputs)
    };
    (0..options.iter().product()).map(run).collect()
}

/// `value` as a tree, for a message.
pub fn describe(body: &Body, value: Value) -> String {
    let Some(op) = body.defining_op(value) else {
        return body
            .as_int(value)
            .map_or(format!("{value}:{:?}", body.type_of(value)), |number| format!("{number:?}"));
    };
    let Operator { opcode, flags, predicate, .. } = body.operator(op);
    let operands: Vec<String> =
        body.operands(op).iter().map(|&operand| describe(body, operand)).collect();
    format!(
        "({opcode:?}:{:?} {:#x} {} {})",
        body.type_of(value),
        flags.bits(),
        predicate.map_or("", Predicate::word),
        operands.join(" ")
    )
}

fn width_of(body: &Body, value: Value) -> u32 {
    body.type_of(value).int_width().unwrap()
}

fn compute(body: &Body, value: Value, inputs: &[Outcome]) -> Outcome {
    let op = match body.definition(value) {
        Definition::Argument(_, index) => return inputs[index as usize],
        Definition::Result(op) => op,
        _ if body.as_constant(value).unwrap().kind == ConstantKind::Poison => {
            return Outcome::Poison;
        }
        _ => return Outcome::Number(body.as_int(value).unwrap().to_u64().unwrap() as i64),
    };
    let operator = body.operator(op);
    let mut operands = [Outcome::Number(0); 3];
    for (slot, &operand) in operands.iter_mut().zip(body.operands(op)) {
        *slot = compute(body, operand, inputs);
    }
    let from = width_of(body, *body.operands(op).last().unwrap());
    let divides =
        matches!(operator.opcode, Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem);
    let overflows = matches!(operator.opcode, Opcode::SDiv | Opcode::SRem)
        && operands[1] == Outcome::Number((1 << from) - 1)
        && [Outcome::Poison, Outcome::Number(1 << (from - 1))].contains(&operands[0]);
    match operands {
        _ if operands.contains(&Outcome::Undefined) || overflows => Outcome::Undefined,
        [_, Outcome::Poison | Outcome::Number(0), _] if divides => Outcome::Undefined,
        [Outcome::Number(bit), if_true, if_false] if operator.opcode == Opcode::Select => {
            if bit == 1 { if_true } else { if_false }
        }
        [Outcome::Number(a), Outcome::Number(b), Outcome::Number(c)] => {
            let to = width_of(body, value);
            arithmetic(operator, [a, b, c], from, to)
                .map_or(Outcome::Poison, |bits| Outcome::Number(bits & ((1 << to) - 1)))
        }
        _ => Outcome::Poison,
    }
}

/// The result before it wraps, unless it is poison. `x` and `y` are `a` and `b` read as signed.
fn arithmetic(operator: &Operator, [a, b, c]: [i64; 3], from: u32, to: u32) -> Option<i64> {
    let [x, y] = [a, b].map(|bits| bits << (64 - from) >> (64 - from));
    let width = i64::from(from);
    let half = 1 << (to - 1);
    let unless =
        |flag, broken: bool, result| (!(operator.flags.contains(flag) && broken)).then_some(result);
    let wrapping =
        |unsigned: i64, signed: i64| {
            unless(Flags::NO_UNSIGNED_WRAP, !(0..2 * half).contains(&unsigned), unsigned)
                .and(unless(Flags::NO_SIGNED_WRAP, !(-half..half).contains(&signed), signed))
        };
    match operator.opcode {
        Opcode::Add => wrapping(a + b, x + y),
        Opcode::Sub => wrapping(a - b, x - y),
        Opcode::Mul => wrapping(a * b, x * y),
        Opcode::Trunc => wrapping(a, x),
        Opcode::Shl | Opcode::LShr | Opcode::AShr if b >= width => None,
        Opcode::Shl => wrapping(a << b, x << b),
        Opcode::LShr => unless(Flags::EXACT, a % (1 << b) != 0, a >> b),
        Opcode::AShr => unless(Flags::EXACT, a % (1 << b) != 0, x >> b),
        Opcode::UDiv => unless(Flags::EXACT, a % b != 0, a / b),
        Opcode::SDiv => unless(Flags::EXACT, x % y != 0, x / y),
        Opcode::URem => Some(a % b),
        Opcode::SRem => Some(x % y),
        Opcode::And => Some(a & b),
        Opcode::Or => unless(Flags::DISJOINT, a & b != 0, a | b),
        Opcode::Xor => Some(a ^ b),
        Opcode::SMin => Some(x.min(y)),
        Opcode::SMax => Some(x.max(y)),
        Opcode::UMin => Some(a.min(b)),
        Opcode::UMax => Some(a.max(b)),
        Opcode::Abs => unless(Flags::POISON_AT_EDGE, x == -half, x.abs()),
        Opcode::CountOnes => Some(a.count_ones().into()),
        Opcode::LeadingZeros => {
            unless(Flags::POISON_AT_EDGE, a == 0, i64::from(a.leading_zeros() + from - 64))
        }
        Opcode::TrailingZeros => {
            unless(Flags::POISON_AT_EDGE, a == 0, a.trailing_zeros().min(from).into())
        }
        Opcode::FunnelLeft => Some((a << from | b) << (c % width) >> from),
        Opcode::FunnelRight => Some((a << from | b) >> (c % width)),
        Opcode::ZExt => unless(Flags::NON_NEGATIVE, x < 0, a),
        Opcode::SExt => Some(x),
        _ => {
            let holds = match operator.predicate? {
                Predicate::Eq => a == b,
                Predicate::Ne => a != b,
                Predicate::Ult => a < b,
                Predicate::Ule => a <= b,
                Predicate::Ugt => a > b,
                Predicate::Uge => a >= b,
                Predicate::Slt => x < y,
                Predicate::Sle => x <= y,
                Predicate::Sgt => x > y,
                _ => x >= y,
            };
            unless(Flags::SAME_SIGN, (x < 0) != (y < 0), holds.into())
        }
    }
}
