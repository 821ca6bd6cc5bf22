//! Conditions, taken apart into the tests that must all pass.

use clave_ir::{Editor, Opcode, Predicate, Value};
use smallvec::{SmallVec, smallvec};

use crate::analysis::{Comparison, Fact};

/// The most tests that a condition is taken apart into.
const MOST_TESTS: usize = 6;

/// Facts that all hold exactly when `condition` is `outcome`. A flag that is wider than a boolean
/// stands for its lowest bit.
pub(crate) fn conjuncts(editor: &Editor, condition: Value, outcome: bool) -> SmallVec<[Fact; 2]> {
    let mut facts: SmallVec<[Fact; 2]> = smallvec![Fact::Flag(condition, outcome)];
    let mut index = 0;
    for _ in 0..4 * MOST_TESTS {
        let Some(&fact) = facts.get(index) else { break };
        match parts(editor, fact) {
            Some((first, second)) if facts.len() < MOST_TESTS => {
                facts[index] = first;
                if let Some(second) = second.filter(|&second| !is_trivial(editor, second)) {
                    facts.insert(index + 1, second);
                }
            }
            _ => index += 1,
        }
    }
    for index in 1..facts.len() {
        if let Fact::Holds(test) = facts[index] {
            let left = chosen_arm(editor, test.left, &facts[..index]);
            facts[index] = Fact::Holds(Comparison { left, ..test });
        }
    }
    facts
}

/// The arm that `value` is, if it is a select that `known` decides.
fn chosen_arm(editor: &Editor, value: Value, known: &[Fact]) -> Value {
    let select = editor.defining_op(value).filter(|&op| editor.opcode(op) == Opcode::Select);
    let Some(&[choice, if_true, if_false]) = select.map(|op| editor.operands(op)) else {
        return value;
    };
    match Comparison::of(editor, choice) {
        Some(test) if known.contains(&Fact::Holds(test)) => if_true,
        Some(test) if known.contains(&Fact::Holds(test.inverse())) => if_false,
        _ => value,
    }
}

fn is_trivial(editor: &Editor, fact: Fact) -> bool {
    let Fact::Flag(flag, outcome) = fact else { return false };
    editor.as_int(flag).is_some_and(|int| int.bit(0) == outcome)
}

/// One or two simpler facts that together say the same.
fn parts(editor: &Editor, fact: Fact) -> Option<(Fact, Option<Fact>)> {
    match fact {
        Fact::Flag(flag, outcome) => parts_of_flag(editor, flag, outcome),
        // An iterator's `Option` leaves `select(done, null, item) != null`.
        Fact::Holds(test @ Comparison { predicate: Predicate::Ne, left, right }) => {
            let op = editor.defining_op(left).filter(|&op| editor.opcode(op) == Opcode::Select)?;
            let &[choice, if_true, if_false] = editor.operands(op) else { return None };
            let (outcome, left) = match right {
                _ if right == if_true => (false, if_false),
                _ if right == if_false => (true, if_true),
                _ => return None,
            };
            Some((Fact::Flag(choice, outcome), Some(Fact::Holds(Comparison { left, ..test }))))
        }
        Fact::Holds(_) => None,
    }
}

fn parts_of_flag(editor: &Editor, flag: Value, outcome: bool) -> Option<(Fact, Option<Fact>)> {
    let op = editor.defining_op(flag)?;
    let is = |value, bit| editor.as_int(value).is_some_and(|int| int.bit(0) == bit);
    let both = |first, chosen, second| {
        Some((Fact::Flag(first, chosen), Some(Fact::Flag(second, outcome))))
    };
    match (editor.opcode(op), editor.operands(op)) {
        (Opcode::And, &[left, right]) if outcome => both(left, true, right),
        (Opcode::Or, &[left, right]) if !outcome => both(left, false, right),
        (Opcode::Select, &[choice, rest, other]) if is(other, !outcome) => both(choice, true, rest),
        (Opcode::Select, &[choice, other, rest]) if is(other, !outcome) => {
            both(choice, false, rest)
        }
        (Opcode::Xor, &[inner, mask]) if is(mask, true) => {
            Some((Fact::Flag(inner, !outcome), None))
        }
        (Opcode::Trunc | Opcode::ZExt, &[source]) => Some((Fact::Flag(source, outcome), None)),
        _ => {
            let test = Comparison::of(editor, flag)?;
            Some((Fact::Holds(if outcome { test } else { test.inverse() }), None))
        }
    }
}
