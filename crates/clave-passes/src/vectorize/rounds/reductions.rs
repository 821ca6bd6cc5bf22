//! Values that gather all rounds by one operation whose order does not matter.
//!
//! Each lane then gathers its own rounds, and the lanes are combined after the loop. All that
//! depends on the value inside the loop must be a link of the chain: the operation, or a choice
//! between links.

use clave_ir::{
    Definition, Editor, Flags, Op, Opcode, Operator, Predicate, Traits, Type, User, Value,
};
use smallvec::{SmallVec, smallvec};

use crate::analysis::{Comparison, Intrinsic};
use crate::loops::evolution::{Linear, Widening};
use crate::loops::{Carried, Evolution, Progression, SimpleLoop};

/// The most links of a chain.
const LONGEST_CHAIN: usize = 32;

/// How a reduction gathers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gathering {
    By(Operator),
    /// It keeps its start, unless some round picks this invariant. The lanes say whether one has.
    Flag(Value),
    /// It is this counter in the last round that picks it. A lane holds one more than that round.
    Last(Value),
    /// It counts the rounds in which this condition holds. A scalar adds up the bits of each mask.
    Tally(Value),
}

pub(super) struct Reduction {
    pub gathering: Gathering,
    /// The header's argument, and all that depends on it.
    pub chain: SmallVec<[Value; 4]>,
}

impl Reduction {
    pub fn of(editor: &Editor, evolution: &mut Evolution<'_>, carried: Carried) -> Option<Self> {
        let chain = dependents(editor, &evolution.subject, carried)?;
        if chain[1..] == [carried.next]
            && let Some(condition) = counted_condition(editor, carried)
        {
            return Some(Self { gathering: Gathering::Tally(condition), chain });
        }
        let mut gathering = None;
        for &link in &chain[1..] {
            let Some(op) = editor.defining_op(link) else {
                gathering =
                    agree(gathering, choice(editor, evolution, &chain, &inputs(editor, link)?)?)?;
                continue;
            };
            let own = match (editor.opcode(op), editor.operands(op)) {
                (Opcode::Select, [condition, arms @ ..]) if !chain.contains(condition) => {
                    choice(editor, evolution, &chain, arms)?
                }
                _ => Some(Gathering::By(combination(editor, op, &chain)?)),
            };
            gathering = agree(gathering, own)?;
        }
        chain.contains(&carried.next).then_some(Self { gathering: gathering?, chain })
    }
}

/// `carried` and the values of the loop that depend on it within a round.
fn dependents(
    editor: &Editor,
    subject: &SimpleLoop<'_>,
    carried: Carried,
) -> Option<SmallVec<[Value; 4]>> {
    let mut chain: SmallVec<[Value; 4]> = smallvec![carried.current];
    let mut done = 0;
    while let Some(&link) = chain.get(done) {
        done += 1;
        for slot in editor.uses(link).filter(|&slot| !subject.is_after(editor, slot)) {
            let dependent = match editor.user(slot) {
                User::Operand(op, _) => editor.results(op).first()?,
                User::Argument(edge, index) => editor.arguments(editor.edge_target(edge))[index],
            };
            let is_other_carried =
                dependent != carried.current && subject.as_carried(editor, dependent).is_some();
            if is_other_carried || chain.len() > LONGEST_CHAIN {
                return None;
            }
            if !chain.contains(&dependent) {
                chain.push(dependent);
            }
        }
    }
    Some(chain)
}

fn inputs(editor: &Editor, argument: Value) -> Option<SmallVec<[Value; 4]>> {
    let Definition::Argument(block, index) = editor.definition(argument) else {
        return None;
    };
    Some(editor.incoming(block).map(|edge| editor.edge_arguments(edge)[index as usize]).collect())
}

/// What a choice between `arms` says about the gathering, unless it fits none.
fn choice(
    editor: &Editor,
    evolution: &mut Evolution<'_>,
    chain: &[Value],
    arms: &[Value],
) -> Option<Option<Gathering>> {
    let mut gathering = None;
    for &arm in arms.iter().filter(|arm| !chain.contains(arm)) {
        let own = if evolution.subject.is_invariant(editor, arm) {
            Gathering::Flag(arm)
        } else if can_number_rounds(editor, evolution, arm) {
            Gathering::Last(arm)
        } else {
            return None;
        };
        gathering = agree(gathering, Some(own))?;
    }
    Some(gathering)
}

/// Whether `value` is a counter whose type can hold the number of any round in which it is defined.
fn can_number_rounds(editor: &Editor, evolution: &mut Evolution<'_>, value: Value) -> bool {
    let Some(width) = editor.type_of(value).int_width() else { return false };
    let index_width = evolution.layout.index_width(0);
    if evolution.of(editor, value).is_none() {
        return false;
    }
    let wide = evolution.at_width(editor, value, index_width, Widening::Signed);
    let zero = Linear::constant(index_width, 0);
    // One that climbs from about zero without wrapping takes at most half the numbers.
    let is_bounded = |wide: Progression| {
        wide.step > 0 && evolution.proves(editor, &wide.start, Predicate::Sge, &zero.offset(-1))
    };
    width >= index_width || wide.is_some_and(is_bounded)
}

/// The condition that `carried` counts, if it compares something narrower.
fn counted_condition(editor: &Editor, carried: Carried) -> Option<Value> {
    let sum = editor.defining_op(carried.next).filter(|&op| editor.opcode(op) == Opcode::Add)?;
    let addend = *editor.operands(sum).iter().find(|&&operand| operand != carried.current)?;
    let extension = editor.defining_op(addend).filter(|&op| editor.opcode(op) == Opcode::ZExt)?;
    let condition = editor.operands(extension)[0];
    let is_narrower = Comparison::of(editor, condition).is_none_or(|test| {
        editor.type_of(test.left).int_width() < editor.type_of(carried.current).int_width()
    });
    (editor.type_of(condition) == Type::I1 && is_narrower).then_some(condition)
}

/// What two links say together, unless they differ.
fn agree(first: Option<Gathering>, second: Option<Gathering>) -> Option<Option<Gathering>> {
    match (first, second) {
        (Some(Gathering::By(first)), Some(Gathering::By(second))) => {
            let shared = Operator { flags: first.flags & second.flags, ..first };
            (first.opcode == second.opcode).then_some(Some(Gathering::By(shared)))
        }
        (Some(first), Some(second)) if first != second => None,
        _ => Some(first.or(second)),
    }
}

/// The operator that combines lanes, if `op` gathers something into one link of `chain`.
fn combination(editor: &Editor, op: Op, chain: &[Value]) -> Option<Operator> {
    let operands = editor.operands(op);
    let mut links = (0..operands.len()).filter(|&index| chain.contains(&operands[index]));
    let (Some(position), None) = (links.next(), links.next()) else { return None };
    let flags = editor.operator(op).flags & Flags::FAST;
    let may_reorder = flags.contains(Flags::REASSOCIATE);
    let opcode = match editor.opcode(op) {
        opcode if opcode.is(Traits::ASSOCIATIVE) && opcode.is(Traits::COMMUTATIVE) => opcode,
        opcode @ (Opcode::Minimum | Opcode::Maximum) => opcode,
        opcode @ (Opcode::MinNum | Opcode::MaxNum)
            if flags.contains(Flags::NO_NANS | Flags::NO_SIGNED_ZEROS) =>
        {
            opcode
        }
        opcode @ (Opcode::FAdd | Opcode::FMul) if may_reorder => opcode,
        Opcode::Sub if position == 0 => Opcode::Add,
        Opcode::FSub if position == 0 && may_reorder => Opcode::FAdd,
        Opcode::Call if position == 3 && may_reorder => {
            (Intrinsic::of(editor, op)? == Intrinsic::MultiplyAdd).then_some(Opcode::FAdd)?
        }
        _ => return None,
    };
    Some(Operator::new(opcode).with_flags(flags))
}
