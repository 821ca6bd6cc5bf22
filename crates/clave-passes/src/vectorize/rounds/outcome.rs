//! How a vector loop hands on the scalars of its last round.

use clave_ir::{Constant, Definition, Opcode, Type, Value};

use super::plan::{Id, Kind, Planner};
use super::reductions::Gathering;
use crate::loops::Progression;
use crate::loops::evolution::Linear;

/// Where a scalar is found after the vector loop.
#[derive(Clone)]
pub(super) enum Outcome {
    Counter(Progression),
    LastLane(Id),
    /// In the lanes of this node, which gather as for the header's argument at this index.
    Gathered(Id, usize, Gathering),
    /// The counter in the last round that the lanes of this node name, or else the header's
    /// argument at this index.
    Picked(Id, usize, Progression),
}

impl Planner<'_, '_> {
    pub fn outcome(&mut self, value: Value) -> Option<Outcome> {
        match self.evolution.of(self.editor, value) {
            Some(counter) => Some(Outcome::Counter(counter)),
            None => self.lanes_outcome(value),
        }
    }

    /// The outcome of `value` from a node, even if it is a counter.
    pub fn lanes_outcome(&mut self, value: Value) -> Option<Outcome> {
        let ty = self.editor.type_of(value);
        if ty.is_vector() {
            return None;
        }
        let Some((index, gathering)) = self.reduction_of(value) else {
            return Some(Outcome::LastLane(self.vector(value)?));
        };
        // Any other link lacks a part of the other lanes' rounds.
        if value != self.editor.edge_arguments(self.evolution.subject.back)[index] {
            return None;
        }
        let id = match gathering {
            Gathering::By(_) => self.vector(value)?,
            Gathering::Flag(_) => self.picks(value, Type::I1)?,
            Gathering::Last(counter) => {
                let counter = self.evolution.of(self.editor, counter)?;
                return Some(Outcome::Picked(self.picks(value, ty)?, index, counter));
            }
            Gathering::Tally(condition) => self.tally(value, index, condition)?,
        };
        Some(Outcome::Gathered(id, index, gathering))
    }

    /// The index of the header's argument whose reduction `value` is a link of.
    pub fn reduction_of(&self, value: Value) -> Option<(usize, Gathering)> {
        self.reductions.iter().enumerate().find_map(|(index, reduction)| {
            let reduction = reduction.as_ref()?;
            reduction.chain.contains(&value).then_some((index, reduction.gathering))
        })
    }

    /// The lanes of `link`, which is an arm in a chain of choices. They are zero where nothing has
    /// been picked, and else true, or one more than the round.
    fn picks(&mut self, link: Value, ty: Type) -> Option<Id> {
        let editor = self.editor;
        if self.reduction_of(link).is_none() {
            let kind = match ty.int_width()? {
                1 => Kind::Constant(Constant::bool(true)),
                width => Kind::Counter(Progression { start: Linear::constant(width, 1), step: 1 }),
            };
            return self.add(kind, ty, None);
        }
        if let Some(&known) = self.known.get(&(link, ty)) {
            return known;
        }
        let id = match editor.definition(link) {
            Definition::Argument(block, index) if block == self.evolution.subject.header => {
                self.add(Kind::Carried(index as usize), ty, None)?
            }
            Definition::Argument(block, index) => {
                self.join(block, index as usize, ty, |this, input| this.picks(input, ty))?
            }
            _ => {
                let op = editor.defining_op(link)?;
                let &[condition, if_true, if_false] = editor.operands(op) else { return None };
                // A later round may pick in spite of poison in this one, and in another lane.
                let mask = self.vector(condition)?;
                let mask = self.compute(Opcode::Freeze, &[mask], Type::I1, None)?;
                let lanes = [mask, self.picks(if_true, ty)?, self.picks(if_false, ty)?];
                self.compute(Opcode::Select, &lanes, ty, Some(op))?
            }
        };
        self.known.insert((link, ty), Some(id));
        Some(id)
    }

    fn tally(&mut self, sum: Value, index: usize, condition: Value) -> Option<Id> {
        let ty = self.editor.type_of(sum);
        if let Some(&known) = self.known.get(&(sum, ty)) {
            return known;
        }
        let mask = self.vector(condition)?;
        let total = self.add(Kind::Total(index), ty, None)?;
        let tally = self.add(Kind::Tally(total, mask), ty, self.editor.defining_op(sum))?;
        for scalar in [total, tally] {
            self.nodes[scalar].bits = self.nodes[mask].bits;
        }
        self.known.insert((sum, ty), Some(tally));
        Some(tally)
    }
}
