//! Turns `llvm.expect` into weights on the branches that test its result.

use clave_ir::{Attr, Constant, ConstantKind, Editor, Op, Opcode, Type, Value, eval, key};

use crate::Environment;
use crate::analysis::{Intrinsic, chosen_way};

/// The weights of the expected way and of each other, as the back end's thresholds assume them.
const USUAL_WEIGHTS: (i64, i64) = (2000, 1);
/// How many operations may lie between the hint and a branch.
const DEPTH: u32 = 4;

/// Replaces each `llvm.expect` with its value, and weights the branches and switches that it
/// decides.
pub fn lower_expect(editor: &mut Editor, environment: &dyn Environment) {
    let hints: Vec<Op> = editor
        .all_ops()
        .filter(|&op| Intrinsic::of(editor, op) == Some(Intrinsic::Expect))
        .collect();
    for hint in hints {
        let (&[_, value, expected, ref rest @ ..], Some(result)) =
            (editor.operands(hint), editor.results(hint).first())
        else {
            continue;
        };
        let probability =
            rest.first().and_then(|&probability| match &editor.as_constant(probability)?.kind {
                ConstantKind::Float(bits) => Some(f64::from_bits(bits.to_u64()?).clamp(0.0, 1.0)),
                _ => None,
            });
        if let Some(expected) = editor.as_constant(expected).cloned() {
            weigh_users(editor, environment, (result, &expected), probability, DEPTH);
        }
        editor.replace_with_value(hint, value);
    }
}

/// Weighs whatever depends only on a value that is expected to be a constant.
fn weigh_users(
    editor: &mut Editor,
    environment: &dyn Environment,
    hint: (Value, &Constant),
    probability: Option<f64>,
    depth: u32,
) {
    let (value, expected) = hint;
    for user in editor.users(value).collect::<Vec<Op>>() {
        let operator = *editor.operator(user);
        let operands = editor.operands(user);
        if matches!(operator.opcode, Opcode::Branch | Opcode::Switch) && operands[0] == value {
            let Some(way) = chosen_way(editor, user, expected) else { continue };
            let weights = weights(way, editor.edges(user).len(), probability);
            editor.set_operator(user, operator.with_attribute(key::PROFILE, weights));
        } else if depth > 0
            && let Some(result) = editor.results(user).first()
        {
            let known = |&operand: &Value| {
                if operand == value { Some(expected) } else { editor.as_constant(operand) }
            };
            let Some(operands) = operands.iter().map(known).collect::<Option<Vec<_>>>() else {
                continue;
            };
            if let Some(expected) =
                eval(&operator, &operands, editor.type_of(result), environment.layout())
            {
                weigh_users(editor, environment, (result, &expected), probability, depth - 1);
            }
        }
    }
}

fn weights(likely: usize, ways: usize, probability: Option<f64>) -> Attr {
    let scaled = |share: f64| (share * f64::from(i32::MAX - 1)) as i64 + 1;
    let (heavy, light) = probability.map_or(USUAL_WEIGHTS, |share| {
        (scaled(share), scaled((1.0 - share) / (ways.max(2) - 1) as f64))
    });
    let weight =
        |way| Attr::from(&Constant::integer(Type::I32, if way == likely { heavy } else { light }));
    let heading = ["branch_weights", "expected"].map(Attr::string);
    Attr::list(&heading.into_iter().chain((0..ways).map(weight)).collect::<Vec<_>>())
}
