//! Whether a tree pays, and what becomes of its scalars.
//!
//! A scalar that something outside the tree uses is extracted from its vector, if that comes early
//! enough. Otherwise it stays, and so do the scalars that it is computed from.

use clave_ir::{Block, Editor, Traits, Type, Use, User, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::seeds::Seed;
use super::tree::{Bundle, Id, Kind, Tree};
use super::{Packer, repeats};
use crate::vectorize::lanes::{is_number, scalar_cost, spread_of};
use crate::vectorize::machine::{Spread, Work, lane_bits};

/// How many times as much the work in a block counts that is a loop by itself.
const LOOP_WEIGHT: u32 = 8;

/// The scalars of a tree that go, each with whether its lane is still needed.
pub(super) type Fates = FxHashMap<Value, bool>;

/// The fates, if the tree pays.
pub(super) fn weigh(
    editor: &Editor,
    tree: &Tree,
    seed: &Seed,
    packer: &mut Packer<'_>,
) -> Option<Fates> {
    let mut scales = Scales { editor, tree, seed, packer };
    let fates = scales.fates();
    let weight = |block: Option<Block>| {
        if block.is_some_and(|block| repeats(editor, block)) { LOOP_WEIGHT } else { 1 }
    };
    let environment = scales.packer.environment;
    let cost_of = |op| scalar_cost(editor, op, environment) * weight(editor.block_of(op));
    let mut saved: u32 = seed.ops().iter().map(|&op| cost_of(op)).sum();
    let mut spent = scales.seed_cost()? * weight(editor.block_of(tree.end));
    for (id, bundle) in tree.bundles.iter().enumerate() {
        let Kind::Gather(user) = bundle.kind else {
            let is_extracted = |value| fates.get(value) == Some(&true);
            let extractions =
                bundle.scalars.iter().filter(|value| is_extracted(*value)).count() as u32;
            spent += (scales.vector_cost(id)? + extractions)
                * weight(editor.defining_block(bundle.scalars[0]));
            let gone = bundle.scalars.iter().filter(|value| fates.contains_key(value));
            saved += gone.filter_map(|&value| editor.defining_op(value)).map(cost_of).sum::<u32>();
            continue;
        };
        // The back end moves what is put together from outside out of the loop.
        let block = editor.block_of(user);
        let is_inside = bundle.scalars.iter().any(|&value| editor.defining_block(value) == block);
        spent += gather_cost(editor, bundle) * if is_inside { weight(block) } else { 1 };
    }
    // A vector that is loaded just after its parts were stored stalls, so a copy must gain more.
    let margin = if tree.bundles.len() == 1 { 2 } else { 0 };
    (spent + margin < saved).then_some(fates)
}

fn gather_cost(editor: &Editor, bundle: &Bundle) -> u32 {
    let is_variable = |&&value: &&Value| !editor.as_constant(value).is_some_and(is_number);
    let variables = bundle.scalars.iter().filter(is_variable).count() as u32;
    // An integer must first be moved to a vector register.
    let each = if editor.type_of(bundle.scalars[0]).float_kind().is_some() { 1 } else { 2 };
    if is_splat(&bundle.scalars) { each * variables.min(1) } else { each * variables }
}

pub(super) fn is_splat(scalars: &[Value]) -> bool {
    scalars.iter().all(|&value| value == scalars[0])
}

struct Scales<'a, 'e> {
    editor: &'a Editor,
    tree: &'a Tree,
    seed: &'a Seed,
    packer: &'a mut Packer<'e>,
}

impl Scales<'_, '_> {
    fn fates(&mut self) -> Fates {
        let editor = self.editor;
        let tree = self.tree;
        let (gathers, packed): (Vec<&Bundle>, Vec<&Bundle>) =
            tree.bundles.iter().partition(|bundle| matches!(bundle.kind, Kind::Gather(_)));
        let mut pinned: FxHashSet<Value> =
            gathers.iter().flat_map(|it| &it.scalars).copied().collect();
        if let Seed::Sum { others, .. } = self.seed {
            pinned.extend(others);
        }
        let scalars = packed.iter().flat_map(|bundle| &bundle.scalars);
        let mut fates: Fates =
            scalars.filter(|it| !pinned.contains(it)).map(|&it| (it, false)).collect();
        loop {
            let count = fates.len();
            for bundle in &packed {
                for &value in &bundle.scalars {
                    let outside: Vec<Use> =
                        editor.uses(value).filter(|&slot| !self.goes_too(slot, &fates)).collect();
                    if !outside.iter().all(|&slot| self.comes_after(slot, bundle)) {
                        fates.remove(&value);
                    } else if let Some(is_needed) = fates.get_mut(&value) {
                        *is_needed = !outside.is_empty();
                    }
                }
            }
            if fates.len() == count {
                return fates;
            }
        }
    }

    /// Whether the user of `slot` is replaced by a vector that takes the value as a lane.
    fn goes_too(&self, slot: Use, fates: &Fates) -> bool {
        let editor = self.editor;
        match editor.user(slot) {
            User::Operand(op, index) if self.seed.ops().contains(&op) => {
                index == 0 || matches!(self.seed, Seed::Sum { .. })
            }
            // The address of a load is no lane.
            User::Operand(op, _) if editor.as_access(op).is_some() => false,
            User::Operand(op, _) => {
                editor.results(op).first().is_some_and(|it| fates.contains_key(&it))
            }
            User::Argument(edge, index) => {
                fates.contains_key(&editor.arguments(editor.edge_target(edge))[index])
            }
        }
    }

    /// Whether the vector of `bundle` is there at `slot`.
    fn comes_after(&mut self, slot: Use, bundle: &Bundle) -> bool {
        let editor = self.editor;
        let user = editor.user_op(slot);
        match bundle.kind {
            Kind::Load { last, .. } | Kind::Compute { last, .. } => {
                editor.block_of(user) != editor.block_of(last)
                    || self.packer.position(editor, user) > self.packer.position(editor, last)
            }
            Kind::Arguments { block, .. } => {
                editor.first_op(block).is_some_and(|first| !editor.opcode(first).is(Traits::PAD))
            }
            Kind::Gather(_) => false,
        }
    }

    fn seed_cost(&self) -> Option<u32> {
        let lanes = self.tree.bundles[0].scalars.len() as u32;
        let bits = self.bits(0)?;
        let machine = self.packer.machine;
        let Seed::Sum { operator, others, .. } = self.seed else {
            return Some(machine.registers(bits, lanes));
        };
        if self.editor.type_of(self.tree.bundles[0].scalars[0]) == Type::I1 {
            return Some(machine.registers(bits, lanes) + 2 + others.len() as u32);
        }
        let step = machine.cost(Work::of(operator.opcode, Spread::Varying)?, bits, 1)?;
        let within_register = lanes.min(machine.register_bits() / bits).ilog2();
        Some(
            (machine.registers(bits, lanes) - 1) * step
                + within_register * (step + 1)
                + 1
                + others.len() as u32,
        )
    }

    fn vector_cost(&self, id: Id) -> Option<u32> {
        let machine = self.packer.machine;
        let bundle = &self.tree.bundles[id];
        let lanes = bundle.scalars.len() as u32;
        let bits = self.bits(id)?;
        match &bundle.kind {
            Kind::Load { order, .. } if order.is_sorted() => Some(machine.registers(bits, lanes)),
            Kind::Load { .. } => {
                Some(machine.registers(bits, lanes) + machine.cost(Work::Shuffle, bits, lanes)?)
            }
            Kind::Compute { operation, operands, .. } => {
                let last = *operands.last()?;
                let scalars = &self.tree.bundles[last].scalars;
                let spread = if is_splat(scalars) {
                    spread_of(self.editor.as_constant(scalars[0]))
                } else {
                    Spread::Varying
                };
                operation.cost(machine, spread, [self.bits(last)?, bits], lanes)
            }
            Kind::Arguments { .. } | Kind::Gather(_) => Some(0),
        }
    }

    /// The width of a lane. A mask must come straight from a comparison, and is as wide as that.
    fn bits(&self, id: Id) -> Option<u32> {
        let bundle = &self.tree.bundles[id];
        let mut ty = self.editor.type_of(bundle.scalars[0]);
        if let (Type::I1, Kind::Compute { operands, .. }) = (ty, &bundle.kind) {
            ty = self.editor.type_of(self.tree.bundles[*operands.first()?].scalars[0]);
        }
        lane_bits(ty, self.packer.environment)
    }
}
