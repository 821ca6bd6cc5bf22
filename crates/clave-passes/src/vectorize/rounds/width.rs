//! Chooses how many lanes a vector loop gets, if any number beats the loop as it is.

use clave_ir::{Editor, Type};
use smallvec::{SmallVec, smallvec};

use super::checks::count_checks;
use super::memory::{Memory, Pattern};
use super::outcome::Outcome;
use super::plan::{Id, Kind, Node, Plan};
use crate::Environment;
use crate::loops::evolution::Rounds;
use crate::loops::hints::Hints;
use crate::loops::{Aim, Evolution};
use crate::vectorize::lanes::{scalar_cost, spread_of};
use crate::vectorize::machine::{Machine, Spread, Work};

/// What it costs a loop to count and to branch.
const LOOP_COST: u32 = 3;
/// The greatest cost of a body that is widened only to interleave its work.
const LARGEST_INTERLEAVED: u32 = 48;
/// The greatest cost of a body that takes the most registers on any machine, lest its branch
/// dominate.
const LARGEST_TINY: u32 = 16;
/// The bytes of the narrowest vector register.
const SMALLEST_REGISTER: i64 = 16;
/// The most registers that one vector may take.
const MOST_REGISTERS: u32 = 4;
/// The most checks at run time, without a hint and with one.
const MOST_CHECKS: [usize; 2] = [8, 32];
/// From this many lanes on, a narrower vector loop takes most of the rounds that are left.
const LANES_FOR_SECOND_STAGE: u32 = 16;

/// All that the choice depends on.
pub(super) struct Choice<'a> {
    pub machine: Machine,
    pub aim: Aim,
    pub hints: Hints,
    pub plan: &'a Plan,
    pub memory: &'a Memory,
    pub rounds: &'a Rounds,
}

impl Choice<'_> {
    /// The lanes of each stage, from the widest.
    pub fn widths(
        &self,
        editor: &Editor,
        evolution: &mut Evolution<'_>,
        environment: &dyn Environment,
    ) -> Option<SmallVec<[u32; 2]>> {
        let is_requested = self.hints.vectorize == Some(true) || self.hints.width.is_some();
        if count_checks(self.memory) > MOST_CHECKS[usize::from(is_requested)] {
            return None;
        }
        let known =
            self.rounds.constant_bound().map(|it| it.saturating_add(self.rounds.is_exact.into()));
        let expected = known.or(evolution.subject.profiled_rounds(editor)).unwrap_or(u64::MAX);
        let possible = u64::from(self.most_lanes()).min(expected).max(1);
        let possible = 1 << possible.ilog2();
        if let Some(width) = self.hints.width {
            let lanes = width.saturating_mul(self.hints.interleave.unwrap_or(1)).min(possible);
            self.cost(lanes)?;
            return (lanes > 1).then(|| smallvec![1 << lanes.ilog2()]);
        }
        let lanes = self.best_up_to(possible)?;
        let scalar = scalar_round_cost(editor, evolution, environment);
        // Where the elements of one round fill a register, packing those needs no shuffles.
        let handicap = if self.has_register_per_round() { 2 } else { 1 };
        let pays = |lanes: u32| {
            self.cost(lanes).is_some_and(|cost| handicap * cost + LOOP_COST < scalar * lanes)
        };
        let adds_no_loop = self.rounds.is_exact
            && !self.memory.needs_checks()
            && known.is_some_and(|known| known.is_multiple_of(lanes.into()));
        let has_room = self.aim >= Aim::Fast || self.aim == Aim::Small && adds_no_loop;
        if !(is_requested || has_room && pays(lanes)) {
            return None;
        }
        let mut widths: SmallVec<[u32; 2]> = smallvec![lanes];
        if lanes >= LANES_FOR_SECOND_STAGE && !adds_no_loop {
            widths.extend([lanes / 4, lanes / 2].into_iter().find(|&fewer| pays(fewer)));
        }
        Some(widths)
    }

    fn most_lanes(&self) -> u32 {
        let nodes = &self.plan.nodes;
        let is_tally = |node: &Node| matches!(node.kind, Kind::Tally(..));
        let leaves_its_block = |node: &Node| match node.kind {
            Kind::Constant(_) => false,
            Kind::Carried(_) => true,
            _ => node.is_uniform,
        };
        let is_last_mask = |outcome: &Outcome| matches!(*outcome, Outcome::LastLane(id) if nodes[id].ty == Type::I1);
        // The back end takes a mask apart that is kept and does not fit a register of bytes.
        let keeps_mask = nodes.iter().any(|node| node.ty == Type::I1 && leaves_its_block(node))
            || self.plan.outcomes().any(is_last_mask);
        let limit = if keeps_mask {
            self.machine.register_bits() / 8
        } else if nodes.iter().any(is_tally) {
            u64::BITS
        } else {
            u32::MAX
        };
        limit.min(self.memory.most_lanes)
    }

    /// Whether the elements of one round fill a register, and are all treated alike.
    fn has_register_per_round(&self) -> bool {
        let memory = self.memory;
        let operation = |id: Id| match self.plan.nodes[id].kind {
            Kind::Compute { operation, .. } => Some(operation.opcode()),
            _ => None,
        };
        let is_mixed = |node: &Node| match &node.kind {
            Kind::Store { values, .. } => {
                values.iter().any(|&it| operation(it) != operation(values[0]))
            }
            _ => false,
        };
        !self.plan.nodes.iter().any(is_mixed)
            && memory.patterns.iter().zip(&memory.accesses).any(|(pattern, access)| {
                matches!(*pattern, Pattern::Strided { stride, member, .. } if member + 1 == stride)
                    && access.address.step >= SMALLEST_REGISTER
            })
    }

    /// The number of lanes that makes a round cheapest. More lanes must gain clearly.
    fn best_up_to(&self, possible: u32) -> Option<u32> {
        let varying =
            || self.plan.nodes.iter().filter(|node| !node.is_uniform).map(|node| node.bits);
        let register = self.machine.register_bits();
        let fewest = register / varying().max()?;
        let natural = (register / varying().min()?).min(MOST_REGISTERS * fewest);
        let interleave = match self.hints.interleave {
            Some(count) => count.min(possible),
            None if self.aim < Aim::Fast => 1,
            None => self.machine.interleave(),
        };
        let mut most = natural.max(interleave * fewest);
        let is_free = self.hints.interleave.is_none() && self.aim >= Aim::Fast;
        if is_free && self.cost(MOST_REGISTERS * fewest)? <= LARGEST_TINY {
            most = MOST_REGISTERS * fewest;
        }
        let most = most.min(possible);
        // Each turn of a reduction waits for the one before.
        let has_reduction = self
            .plan
            .nexts
            .iter()
            .any(|next| matches!(next, Outcome::Gathered(..) | Outcome::Picked(..)));
        let overhead = if has_reduction { 2 * LOOP_COST } else { LOOP_COST };
        let mut best: Option<(u32, u32)> = None;
        for lanes in (1..=most.ilog2()).map(|power| 1 << power) {
            let cost = self.cost(lanes)? + overhead;
            let is_asked_for = self.hints.interleave.is_some();
            let is_better = best
                .is_none_or(|(old_lanes, old_cost)| 20 * cost * old_lanes <= 19 * old_cost * lanes);
            if is_asked_for || is_better && (lanes <= natural || cost <= LARGEST_INTERLEAVED) {
                best = Some((lanes, cost));
            }
        }
        Some(best?.0)
    }

    /// The cost of one turn, unless the machine cannot make it.
    fn cost(&self, lanes: u32) -> Option<u32> {
        let mut total = 0;
        for node in &self.plan.nodes {
            let cost = self.node_cost(node, lanes)?;
            total += if node.is_uniform { 0 } else { cost };
        }
        Some(total)
    }

    fn node_cost(&self, node: &Node, lanes: u32) -> Option<u32> {
        let machine = self.machine;
        let registers = machine.registers(node.bits, lanes);
        match &node.kind {
            Kind::Invariant(_) | Kind::Constant(_) | Kind::Carried(_) | Kind::Total(_) => Some(0),
            Kind::Tally(..) => Some(2 * registers + machine.tally_cost()),
            Kind::Counter(_) => Some(registers),
            Kind::Shifted(..) => Some(2 * registers),
            Kind::Compute { has_halves: true, .. } => {
                machine.cost(Work::MultiplyHalves, node.bits, lanes)
            }
            Kind::Compute { operation, operands, .. } => {
                let last = *operands.last()?;
                let widths = [self.plan.nodes[last].bits, node.bits];
                let mut cost = operation.cost(machine, self.spread(last), widths, lanes)?;
                if operands.len() > 1 {
                    cost += self.mask_cost(operands[0], node.bits, lanes);
                }
                Some(cost)
            }
            &Kind::Load { mask: Some(mask), .. } | &Kind::Store { mask: Some(mask), .. } => {
                let cost = machine.cost(Work::MaskedAccess, node.bits, lanes)?;
                Some(cost + self.mask_cost(mask, node.bits, lanes))
            }
            &Kind::Load { access, .. } | &Kind::Store { access, .. } => {
                self.access_cost(access, node.bits, lanes)
            }
        }
    }

    fn access_cost(&self, access: usize, bits: u32, lanes: u32) -> Option<u32> {
        let machine = self.machine;
        let registers = machine.registers(bits, lanes);
        match self.memory.patterns[access] {
            Pattern::Uniform | Pattern::Forward => Some(registers),
            Pattern::Backward if self.plan.is_mirrored(self.memory) => Some(registers),
            Pattern::Backward => Some(registers + machine.cost(Work::Shuffle, bits, lanes)?),
            Pattern::Strided { stride, leader, .. } => {
                let whole = machine.registers(bits, lanes * stride);
                // Halving by masks and packs is cheap at any width. Other strides need true
                // shuffles.
                let shuffles = match (stride.is_power_of_two(), bits) {
                    (true, ..32) => 2 * whole,
                    (true, _) => whole.saturating_sub(registers).max(1),
                    (false, _) => machine.cost(Work::Shuffle, bits, lanes * stride)?,
                };
                if self.memory.accesses[access].is_store {
                    return Some(whole + shuffles * stride);
                }
                Some(if leader == access { whole + shuffles } else { shuffles })
            }
        }
    }

    /// The cost of bringing `id` to lanes of `bits`, if it is a mask.
    fn mask_cost(&self, id: Id, bits: u32, lanes: u32) -> u32 {
        let mask = &self.plan.nodes[id];
        if mask.is_uniform { 0 } else { self.machine.resizing_cost(mask.bits, bits, lanes) }
    }

    fn spread(&self, id: Id) -> Spread {
        match &self.plan.nodes[id] {
            Node { kind: Kind::Constant(constant), .. } => spread_of(Some(constant)),
            Node { is_uniform: true, .. } => Spread::Uniform,
            _ => Spread::Varying,
        }
    }
}

/// The cost of a round of the loop as it is. Unrolling would spare it most of its counting.
fn scalar_round_cost(
    editor: &Editor,
    evolution: &mut Evolution<'_>,
    environment: &dyn Environment,
) -> u32 {
    let subject = evolution.subject;
    let mut total = 0;
    for op in subject.ops(editor) {
        let counts =
            editor.results(op).first().is_some_and(|it| evolution.of(editor, it).is_some());
        if !counts {
            total += scalar_cost(editor, op, environment);
        }
    }
    // Each exit has a comparison and a branch.
    total.saturating_sub(2 * subject.exits(editor).count() as u32) + 1
}
