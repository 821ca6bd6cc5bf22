//! Borrows a value in place of copying it, where something else keeps it alive for as long as the
//! copy is needed.
//!
//! The copy, and all that it is forwarded into, must end only in destroys. The lender is the copied
//! value itself, or an owner further up the chain of projections and loads that led to it: that
//! chain is then taken again, in scopes that last as long as the copy did. A chain with a load
//! needs the field to stay as it is all that time.

use clave_ir::{Editor, Op, Operator, Position, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::Survey;
use crate::analysis::{Event, Role, Set};
use crate::ops::{field_index, is_immutable, properties};
use crate::types::{bare, borrowed};
use crate::{Kind, OwnOp};

/// The longest chain of projections that is taken again, and the most lifetimes that a lender may
/// rely on.
const LONGEST_CHAIN: usize = 16;
/// The most values that one copy may be forwarded into.
const LARGEST_WEB: usize = 32;
/// How often the guess of which loads can borrow is narrowed before only immutable fields are
/// trusted.
const MOST_GUESSES: usize = 8;

pub(super) fn borrow_for_copies(editor: &mut Editor, survey: &mut Survey) {
    let copies = std::mem::take(&mut survey.copies);
    let mut plans: Vec<Plan> =
        copies.iter().filter_map(|&(op, step)| Plan::new(editor, survey, op, step)).collect();
    keep_undisturbed(editor, survey, &mut plans);
    // A later plan's chain may pass through an earlier one's copy, so it is taken first.
    for plan in plans.iter().rev() {
        plan.apply(editor);
    }
}

/// How to do without one copy.
struct Plan {
    copy: Op,
    /// The copy's result, and the owned values that it is forwarded into.
    web: SmallVec<[Value; 4]>,
    /// The operations that end members of the web, each with whether no other member is live there.
    ends: SmallVec<[(Op, bool); 4]>,
    /// The operations that lead from the lender to the copy, which is the last.
    chain: SmallVec<[Op; 4]>,
}

impl Plan {
    fn new(editor: &Editor, survey: &mut Survey, copy: Op, step: usize) -> Option<Self> {
        let mut plan = Self {
            copy,
            web: smallvec![editor.result(copy)],
            ends: SmallVec::new(),
            chain: smallvec![copy],
        };
        plan.find_web(editor, survey)?;
        if plan.web.iter().any(|&member| survey.is_live(member, step) != Some(false)) {
            return None;
        }
        while !plan.is_lent_by(editor, survey, editor.operands(plan.chain[0])[0]) {
            let source = editor.defining_op(editor.operands(plan.chain[0])[0])?;
            let is_link = matches!(
                OwnOp::of(editor, source)?,
                OwnOp::BeginBorrow | OwnOp::Extract | OwnOp::Field | OwnOp::LoadBorrow
            );
            if !is_link || plan.chain.len() == LONGEST_CHAIN {
                return None;
            }
            plan.chain.insert(0, source);
        }
        Some(plan)
    }

    /// Follows the copy through forwarding operations to the destroys, and fails if anything else
    /// consumes it.
    fn find_web(&mut self, editor: &Editor, survey: &Survey) -> Option<()> {
        let is_owned = |value: &Value| Kind::of(editor, *value) == Kind::Owned;
        let mut done = 0;
        let mut ends = SmallVec::<[(Value, usize); 4]>::new();
        while let Some(&member) = self.web.get(done) {
            done += 1;
            // Another dialect's operation may insist on the type, and one in dead code is not in
            // the survey.
            let ending_users = editor.users(member).try_fold(0, |count, user| {
                let stays_live = matches!(
                    OwnOp::of(editor, user)?,
                    OwnOp::Copy | OwnOp::BeginBorrow | OwnOp::Unowned
                );
                Some(count + usize::from(!stays_live))
            })?;
            if ending_users != survey.ends(member).len() || self.web.len() > LARGEST_WEB {
                return None;
            }
            for &step in survey.ends(member) {
                let op = survey.op(step);
                let sort = OwnOp::of(editor, survey.op(step))?;
                let is_alone = editor.operands(op).iter().all(|&other| {
                    other == member || Kind::of_type(editor.type_of(other)) == Kind::Trivial
                });
                if sort != OwnOp::Destroy
                    && !(sort.forwards()
                        && is_alone
                        && editor.inputs(op).count() == editor.operands(op).len())
                {
                    return None;
                }
                self.web.extend(editor.results(op).iter().filter(is_owned));
                ends.extend(
                    matches!(sort, OwnOp::Destroy | OwnOp::Switch).then_some((member, step)),
                );
            }
        }
        for (member, step) in ends {
            let mut others = self.web.iter().filter(|&&other| other != member);
            let is_last = others
                .try_fold(true, |is_last, &other| Some(!survey.is_live(other, step)? && is_last))?;
            self.ends.push((survey.op(step), is_last));
        }
        Some(())
    }

    /// Whether `lender` is valid wherever a member of the web is live.
    fn is_lent_by(&self, editor: &Editor, survey: &mut Survey, lender: Value) -> bool {
        let needs = survey.lifetimes.needs(lender);
        let needs = survey.lifetimes.members(needs, LONGEST_CHAIN + 1);
        let is_tracked = survey.lifetimes.flow.role(lender) != Role::Untracked
            || Kind::of(editor, lender) == Kind::Trivial;
        is_tracked
            && needs.len() <= LONGEST_CHAIN
            && needs
                .iter()
                .all(|&need| self.web.iter().all(|&member| !survey.may_outlive(member, need)))
    }

    /// The addresses that the chain loads from.
    fn addresses(&self, editor: &Editor) -> impl Iterator<Item = Value> {
        let loads = self.chain.iter().filter(|&&op| {
            matches!(OwnOp::of(editor, op), Some(OwnOp::LoadCopy | OwnOp::LoadBorrow))
        });
        loads.map(|&load| editor.operands(load)[0])
    }

    fn apply(&self, editor: &mut Editor) {
        let mut value = editor.operands(self.chain[0])[0];
        let mut scopes = SmallVec::<[Value; 4]>::new();
        for &model in &self.chain {
            let operator = *editor.operator(model);
            let ty = editor.type_of(editor.result(model));
            let (operator, ty) = match OwnOp::of(editor, model) {
                Some(OwnOp::Copy) => (Operator::from(OwnOp::BeginBorrow), borrowed(ty)),
                Some(OwnOp::LoadCopy) => (Operator::from(OwnOp::LoadBorrow), borrowed(ty)),
                _ => (operator, ty),
            };
            let op =
                editor.create_like(model, Position::Before(self.copy), operator, &[value], &[ty]);
            value = editor.result(op);
            scopes.extend(OwnOp::of(editor, op).is_some_and(OwnOp::opens_scope).then_some(value));
        }
        editor.name_like(value, self.web[0]);
        editor.replace_with_value(self.copy, value);
        for &member in &self.web[1..] {
            editor.set_type(member, borrowed(bare(editor.type_of(member))));
        }
        for &(op, is_last) in &self.ends {
            if is_last {
                let at = place_of_end(editor, op);
                for &scope in scopes.iter().rev() {
                    editor.create_like(op, at, OwnOp::EndBorrow, &[scope], &[]);
                }
            }
            if editor.edges(op).is_empty() {
                editor.discard(op);
            }
        }
    }
}

/// Where a value is gone: at its destroy, or on the edge that a switch takes for an empty optional.
fn place_of_end(editor: &mut Editor, op: Op) -> Position {
    let Some(empty) = editor.edges(op).iter().nth(1) else { return Position::Before(op) };
    let target = editor.edge_target(empty);
    let block =
        if editor.single_incoming(target).is_some() { target } else { editor.split_edge(empty) };
    editor.first_op(block).map_or(Position::End(block), Position::Before)
}

/// Drops the plans that load from a field that may change while the web is live.
///
/// A store changes the fields of its type and index. Other code may change any mutable field, and a
/// destroy may run a destructor, unless it belongs to a plan that is kept. So all plans are assumed
/// to hold until one is seen not to.
fn keep_undisturbed(editor: &Editor, survey: &mut Survey, plans: &mut Vec<Plan>) {
    let planned: FxHashSet<Op> =
        plans.iter().flat_map(|plan| &plan.ends).map(|end| end.0).collect();
    let lifetimes = &mut survey.lifetimes;
    let mut during_code = Set::EMPTY;
    let mut during_destroys = FxHashMap::<Op, Set>::default();
    let mut during_stores = FxHashMap::<Class, Set>::default();
    for (step, &state) in lifetimes.flow.steps.iter().zip(&lifetimes.before) {
        match step.event {
            Event::Effect if planned.contains(&step.op) => {
                _ = during_destroys.insert(step.op, state)
            }
            Event::Effect => during_code = lifetimes.sets.union(during_code, state),
            Event::Write(address) => {
                let (ty, index) = class(editor, address);
                for class in [(ty, index), (ty, Index::Any)] {
                    let during = during_stores.entry(class).or_default();
                    *during = lifetimes.sets.union(*during, state);
                }
            }
            _ => {}
        }
    }
    for guess in 1.. {
        let is_disturbed = |plan: &mut Plan| {
            let overlaps = |set: Set| plan.web.iter().any(|&member| survey.is_among(member, set));
            plan.addresses(editor).any(|address| {
                let (ty, index) = class(editor, address);
                let rivals =
                    if index == Index::Unknown { [Index::Any; 2] } else { [index, Index::Unknown] };
                rivals
                    .iter()
                    .any(|&index| during_stores.get(&(ty, index)).is_some_and(|&set| overlaps(set)))
                    || !is_immutable(editor, address)
                        && (guess > MOST_GUESSES || overlaps(during_code))
            })
        };
        let dropped: Vec<Plan> = plans.extract_if(.., is_disturbed).collect();
        if dropped.is_empty() {
            return;
        }
        for state in
            dropped.iter().flat_map(|plan| &plan.ends).filter_map(|end| during_destroys.get(&end.0))
        {
            during_code = survey.lifetimes.sets.union(during_code, *state);
        }
    }
}

/// Fields that may be the same: those with one type and index.
type Class = (Type, Index);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Index {
    Known(usize),
    /// That of an address that was passed in.
    Unknown,
    /// Known or not.
    Any,
}

fn class(editor: &Editor, address: Value) -> Class {
    let field = OwnOp::defining(editor, address, OwnOp::Field);
    let index = field.and_then(|field| field_index(properties(editor, field)));
    (editor.type_of(address), index.map_or(Index::Unknown, Index::Known))
}
