//! Joins a copy with the destroy of its original, so that the original takes the copy's place.
//!
//! The destroy must be one that cannot free anything. Either the copy is still live there, or it
//! has just gone into an object or an aggregate that nothing can have released since.

use clave_ir::{Editor, Op, Value};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Survey;
use crate::OwnOp;
use crate::analysis::{Event, Role, Step};

/// The most steps between a copy's end and the destroy that follows it.
const LONGEST_GAP: usize = 64;
/// How many ends of originals may be looked at, for each step of the function.
const BUDGET_PER_STEP: usize = 8;

pub(super) fn join_copies(editor: &mut Editor, survey: &mut Survey) {
    let mut budget = BUDGET_PER_STEP * survey.lifetimes.flow.steps.len();
    let pairs =
        survey.copies.iter().map(|&(op, _)| (op, editor.operands(op)[0], editor.result(op)));
    let pairs: Vec<_> =
        pairs.filter(|pair| survey.lifetimes.flow.role(pair.1) == Role::Owner).collect();
    let mut is_joined = SecondaryMap::<Value, bool>::new();
    let join = |editor: &mut Editor, op: Op, destroys: &[Op]| {
        for &destroy in destroys.iter() {
            editor.discard(destroy);
        }
        editor.replace_with_value(op, editor.operands(op)[0]);
    };

    // These hold in any combination: each value is over before its successor is.
    for &(op, original, copy) in pairs.iter().rev() {
        if !survey.may_outlive(original, copy)
            && let Some(rest) = budget.checked_sub(survey.ends(original).len())
        {
            budget = rest;
            if let Some(destroys) = destroys_under(editor, survey, original, copy) {
                join(editor, op, &destroys);
                is_joined[original] = true;
                is_joined[copy] = true;
            }
        }
    }
    for &(op, original, copy) in &pairs {
        if !is_joined[original]
            && !is_joined[copy]
            && let Some(destroys) = destroys_just_after(editor, survey, original, copy)
        {
            join(editor, op, &destroys);
            is_joined[original] = true;
            is_joined[copy] = true;
        }
    }
}

/// The ends of `original` at which `copy` is live, if all are destroys that are still there.
fn destroys_under(
    editor: &Editor,
    survey: &Survey,
    original: Value,
    copy: Value,
) -> Option<SmallVec<[Op; 2]>> {
    let mut destroys = SmallVec::new();
    for &step in survey.ends(original) {
        if survey.is_live(copy, step)? {
            destroys.push(Some(survey.op(step)).filter(|&op| is_destroy(editor, op))?);
        }
    }
    Some(destroys).filter(|destroys| !destroys.is_empty())
}

/// For each end of `copy`, a destroy of `original` that follows while the object is certain to be
/// held.
fn destroys_just_after(
    editor: &Editor,
    survey: &mut Survey,
    original: Value,
    copy: Value,
) -> Option<SmallVec<[Op; 2]>> {
    let ends = survey.ends(copy).to_vec();
    // On a path where the copy leaks, the original must not end either.
    if ends.is_empty() || survey.may_outlive(copy, original) {
        return None;
    }
    ends.into_iter().map(|end| destroy_after(editor, survey, original, end)).collect()
}

fn destroy_after(editor: &Editor, survey: &mut Survey, original: Value, end: usize) -> Option<Op> {
    let taker = survey.op(end);
    // While the holder is unused, no code can reach it. What is in memory is safe only until other
    // code runs.
    let mut holder = match OwnOp::of(editor, taker)? {
        OwnOp::Alloc | OwnOp::Tuple | OwnOp::Some => Some(editor.result(taker)),
        OwnOp::StoreInit => None,
        _ => return None,
    };
    let later_ops = std::iter::successors(Some(taker), |&op| editor.next_op(op)).take(LONGEST_GAP);
    let mut straight = later_ops.take_while(|&op| editor.regions(op).is_empty());
    let destroy =
        straight.find(|&op| editor.operands(op) == [original] && is_destroy(editor, op))?;
    let steps = &survey.lifetimes.flow.steps;
    let first = end - steps[..end].iter().rev().take_while(|step| step.op == taker).count();
    for index in first..(end + LONGEST_GAP).min(steps.len()) {
        let Step { op, event } = survey.lifetimes.flow.steps[index];
        match event {
            _ if op == destroy => return Some(destroy),
            Event::Use(value) | Event::End(value) => {
                let needs = survey.lifetimes.needs(value);
                if survey.is_among(original, needs) {
                    return None;
                }
                if holder == Some(value) {
                    let wraps = matches!(
                        OwnOp::of(editor, op),
                        Some(OwnOp::Alloc | OwnOp::Tuple | OwnOp::Some)
                    );
                    holder = wraps.then(|| editor.result(op));
                }
            }
            Event::Effect if holder.is_none() => return None,
            _ => {}
        }
    }
    None
}

fn is_destroy(editor: &Editor, op: Op) -> bool {
    !editor.is_erased(op) && OwnOp::of(editor, op) == Some(OwnOp::Destroy)
}
