//! What taking an edge says about values.

use clave_ir::{Body, Edge, Editor, Int, Opcode, Predicate, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::{Comparison, Intrinsic};

/// The most conditions or cases of one terminator that are looked at.
const MOST_FACTS: usize = 8;

/// Something that holds on an edge.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fact {
    /// A boolean has this value.
    Flag(Value, bool),
    /// A comparison is true.
    Holds(Comparison),
}

impl Fact {
    /// What holds once `edge` has been taken.
    pub fn on_edge(body: &Body, edge: Edge) -> SmallVec<[Self; 4]> {
        let terminator = body.edge_source(edge);
        match (
            body.opcode(terminator),
            body.operands(terminator),
            body.edges(terminator).position(edge),
        ) {
            (Opcode::Branch, &[condition], way) => Self::of_flag(body, condition, way == Some(0)),
            (Opcode::Switch, &[left, ref cases @ ..], Some(way)) => {
                let compare = |predicate, right| Self::Holds(Comparison { predicate, left, right });
                match way.checked_sub(1) {
                    Some(case) => smallvec![compare(Predicate::Eq, cases[case])],
                    None => cases
                        .iter()
                        .take(MOST_FACTS)
                        .map(|&case| compare(Predicate::Ne, case))
                        .collect(),
                }
            }
            _ => SmallVec::new(),
        }
    }

    /// What is assumed of `value` in the block that defines it, and so holds wherever it is used
    /// outside that block.
    pub fn assumed_of(editor: &Editor, value: Value) -> impl Iterator<Item = Self> {
        let home = editor.defining_block(value);
        let is_assumption = move |op| {
            editor.block_of(op) == home && Intrinsic::of(editor, op) == Some(Intrinsic::Assume)
        };
        editor.users(value).take(2 * MOST_FACTS).filter_map(move |user| {
            let condition = editor.results(user).first()?;
            let comparison = Comparison::of(editor, condition)?;
            let assumes_it = |op| is_assumption(op) && editor.operands(op)[1] == condition;
            editor.users(condition).take(2).any(assumes_it).then_some(Self::Holds(comparison))
        })
    }

    /// What follows from `condition` being `outcome`, through negations, conjunctions and
    /// disjunctions.
    fn of_flag(body: &Body, condition: Value, outcome: bool) -> SmallVec<[Self; 4]> {
        let mut facts: SmallVec<[Self; 4]> = smallvec![Self::Flag(condition, outcome)];
        let is =
            |value, outcome| body.as_int(value).is_some_and(|bit: &Int| bit.is_one() == outcome);
        for index in 0..MOST_FACTS {
            let Some(&fact) = facts.get(index) else { break };
            let Self::Flag(flag, outcome) = fact else { continue };
            let Some(op) = body.defining_op(flag) else { continue };
            let both = |first, second| [Self::Flag(first, outcome), Self::Flag(second, outcome)];
            match (body.opcode(op), body.operands(op), outcome) {
                (Opcode::And, &[left, right], true) | (Opcode::Or, &[left, right], false) => {
                    facts.extend(both(left, right))
                }
                (Opcode::Select, &[left, right, rest], true)
                | (Opcode::Select, &[left, rest, right], false)
                    if is(rest, !outcome) =>
                {
                    facts.extend(both(left, right))
                }
                (Opcode::Xor, &[inner, mask], _) if is(mask, true) => {
                    facts.push(Self::Flag(inner, !outcome))
                }
                _ => facts.extend(
                    Comparison::of(body, flag)
                        .map(|found| Self::Holds(if outcome { found } else { found.inverse() })),
                ),
            }
        }
        facts
    }

    /// Whether `comparison` holds, if this fact decides that.
    pub fn decides(self, body: &Body, comparison: Comparison) -> Option<bool> {
        if let Self::Holds(known) = self { known.implies(body, comparison) } else { None }
    }

    /// The constant that this fact makes `value` equal to. A pointer is replaced only by null,
    /// since an equal one may belong to another object.
    pub fn constant_for(self, editor: &mut Editor, value: Value) -> Option<Value> {
        match self {
            Self::Flag(flag, outcome) if flag == value => {
                Some(editor.integer(Type::I1, outcome.into()))
            }
            Self::Holds(Comparison { predicate: Predicate::Eq, left, right }) if left == value => {
                let constant = editor.as_constant(right)?;
                (constant.as_int().is_some() || constant.is_zero() && constant.ty == Type::PTR)
                    .then_some(right)
            }
            _ => None,
        }
    }
}
