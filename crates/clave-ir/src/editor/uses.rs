//! Use lists, and the changes to operands.
//!
//! The operands of a [weak](Traits::WEAK) decoration are in a list of their own. They follow a
//! replaced value, but no count sees them, so debug information never changes what a pass does.

use cranelift_entity::packed_option::{PackedOption, ReservedValue};

use super::Editor;
use super::chains::Chains;
use crate::{Edge, Op, Run, Traits, Use, Value};

#[derive(Clone, Copy)]
pub(super) struct Owner {
    op: Op,
    edge: PackedOption<Edge>,
    weak: bool,
}

impl Default for Owner {
    fn default() -> Self {
        Self { op: Op::reserved_value(), edge: None.into(), weak: false }
    }
}

/// What a [`Use`] belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum User {
    /// It is the operand of this operation at this index.
    Operand(Op, usize),
    /// It is the argument of this edge at this index.
    Argument(Edge, usize),
}

impl Editor {
    /// The uses that keep `value` alive.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> + Clone {
        self.uses.members(value)
    }

    /// The uses of `value` by weak decorations, such as debug records.
    pub fn weak_uses(&self, value: Value) -> impl Iterator<Item = Use> + Clone {
        self.weak_uses.members(value)
    }

    /// The operation of each of [`uses`](Self::uses). One may appear more than once.
    #[inline]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> + Clone {
        self.uses(value).map(|slot| self.user_op(slot))
    }

    /// The number of [`uses`](Self::uses), found by walking them.
    pub fn use_count(&self, value: Value) -> usize {
        self.uses(value).count()
    }

    /// Whether anything keeps `value` alive.
    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        self.uses.first(value).is_some()
    }

    /// Whether anything keeps a result of `op` alive.
    #[inline]
    pub fn has_used_result(&self, op: Op) -> bool {
        self.results(op).iter().any(|result| self.is_used(result))
    }

    /// The use of `value`, if it has exactly one.
    #[inline]
    pub fn single_use(&self, value: Value) -> Option<Use> {
        self.uses.single(value)
    }

    /// The operation that `slot` belongs to. For an edge's argument, that is the terminator.
    #[inline]
    pub fn user_op(&self, slot: Use) -> Op {
        self.owners[slot].op
    }

    /// What `slot` belongs to, and at which index.
    #[inline]
    pub fn user(&self, slot: Use) -> User {
        let Owner { op, edge, .. } = self.owners[slot];
        let index = |run: Run<Use>| run.position(slot).expect("the use is still its owner's");
        match edge.expand() {
            Some(edge) => User::Argument(edge, index(self.edge_uses(edge))),
            None => User::Operand(op, index(self.operand_uses(op))),
        }
    }

    /// Makes `slot` use `value`.
    #[inline]
    pub fn set_use(&mut self, slot: Use, value: Value) {
        let old = std::mem::replace(&mut self.body.operands[slot.as_u32() as usize], value);
        if old != value {
            let chains = self.chains_of(slot);
            chains.remove(old, slot);
            chains.insert(value, slot);
            self.revision += 1;
        }
    }

    /// Makes `value` the operand of `op` at `index`, which must be in range.
    #[inline]
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        self.set_use(self.operand_uses(op).get(index), value);
    }

    /// Exchanges two operands of `op`.
    pub fn swap_operands(&mut self, op: Op, first: usize, second: usize) {
        let left = self.operands(op)[first];
        let right = self.operands(op)[second];
        self.set_operand(op, first, right);
        self.set_operand(op, second, left);
    }

    /// Replaces all operands of `op`. Their number may change.
    pub fn set_operands(&mut self, op: Op, operands: &[Value]) {
        self.body.ops[op].operands = self.rewrite_list(self.operand_uses(op), operands);
        self.link_operands(op);
    }

    /// Replaces all arguments of `edge`.
    pub fn set_edge_arguments(&mut self, edge: Edge, arguments: &[Value]) {
        self.body.edges[edge].arguments = self.rewrite_list(self.edge_uses(edge), arguments);
        self.link_edge_uses(edge, self.edge_uses(edge));
    }

    /// Makes every use of `old`, weak ones included, a use of `new`.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        while let Some(slot) = self.uses.first(old) {
            self.set_use(slot, new);
        }
        while let Some(slot) = self.weak_uses.first(old) {
            self.set_use(slot, new);
        }
    }

    /// Makes those uses of `old` that pass `replace`, weak ones included, uses of `new`.
    pub fn replace_uses_if(
        &mut self,
        old: Value,
        new: Value,
        mut replace: impl FnMut(&Self, Use) -> bool,
    ) {
        let slots: Vec<Use> =
            self.uses(old).chain(self.weak_uses(old)).filter(|&slot| replace(self, slot)).collect();
        for slot in slots {
            self.set_use(slot, new);
        }
    }

    /// Makes every use of `value` a use of `undef`.
    pub fn replace_with_undef(&mut self, value: Value) {
        let undef = self.undef(self.type_of(value));
        self.replace_all_uses(value, undef);
    }

    /// Makes whatever still uses `value`, which is about to go, use `poison`.
    #[inline]
    pub(super) fn abandon(&mut self, value: Value) {
        if self.is_used(value) || self.weak_uses.first(value).is_some() {
            let poison = self.poison(self.type_of(value));
            self.replace_all_uses(value, poison);
        }
    }

    /// Unlinks the slots of `list`, and stores `values` in them or, if they do not fit, in new
    /// ones.
    pub(super) fn rewrite_list(&mut self, list: Run<Use>, values: &[Value]) -> Run<Use> {
        self.unlink_uses(list);
        self.revision += 1;
        let slots = &mut self.body.operands[list.range()];
        slots.fill(Value::VACANT);
        match slots.get_mut(..values.len()) {
            Some(slots) => {
                slots.copy_from_slice(values);
                Run::new(list.range().start, values.len())
            }
            None => self.body.push_operands(values),
        }
    }

    #[inline]
    pub(super) fn link_operands(&mut self, op: Op) {
        let weak = self.opcode(op).is(Traits::WEAK);
        self.link_uses(self.operand_uses(op), Owner { op, edge: None.into(), weak });
    }

    pub(super) fn link_edge_uses(&mut self, edge: Edge, slots: Run<Use>) {
        self.link_uses(slots, Owner { op: self.edge_source(edge), edge: edge.into(), weak: false });
    }

    #[inline]
    fn link_uses(&mut self, slots: Run<Use>, owner: Owner) {
        let chains = if owner.weak { &mut self.weak_uses } else { &mut self.uses };
        for slot in slots {
            self.owners[slot] = owner;
            chains.insert(self.body.used_value(slot), slot);
        }
    }

    #[inline]
    pub(super) fn unlink_uses(&mut self, slots: Run<Use>) {
        for slot in slots {
            let value = self.used_value(slot);
            self.chains_of(slot).remove(value, slot);
        }
    }

    #[inline]
    fn chains_of(&mut self, slot: Use) -> &mut Chains<Value, Use> {
        if self.owners[slot].weak { &mut self.weak_uses } else { &mut self.uses }
    }
}
