//! Creating, moving and erasing operations.

use cranelift_entity::packed_option::PackedOption;

use super::Editor;
use crate::body::{Attachment, Parent};
use crate::{Block, Op, Opcode, Operator, Region, Run, Traits, Type, Value};

/// Where an operation goes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Position {
    /// Before this operation, and before its debug records. If that is a decoration, among the same
    /// decorations.
    Before(Op),
    /// After this operation.
    After(Op),
    /// At the very start of this block.
    Start(Block),
    /// At the very end of this block.
    End(Block),
    /// Attached to this operation, after its other decorations. Positional ones stay ahead of the
    /// rest.
    Decorating(Op),
    /// Nowhere. An operation that is still detached when the edit is finished is dropped.
    Detached,
}

impl Editor {
    /// A new operation with the source position of its neighbour. Opaque attributes, which would
    /// mean nothing there, are left out.
    pub fn create(
        &mut self,
        at: Position,
        operator: impl Into<Operator>,
        operands: &[Value],
        results: &[Type],
    ) -> Op {
        let mut operator = operator.into();
        operator.attributes = operator.attributes.filter(|_, value| !value.is_opaque());
        let neighbour = match at {
            Position::Before(op) | Position::After(op) | Position::Decorating(op) => Some(op),
            Position::Start(block) => self.first_op(block),
            Position::End(block) => self.terminator(block),
            Position::Detached => None,
        };
        self.create_from(neighbour, at, operator, operands, results)
    }

    /// The result of a new operation that has just one.
    pub fn compute(
        &mut self,
        at: Position,
        operator: impl Into<Operator>,
        operands: &[Value],
        result: Type,
    ) -> Value {
        let op = self.create(at, operator, operands, &[result]);
        self.result(op)
    }

    /// A new operation that stands for `model`: it has that one's source position, and may have its
    /// opaque attributes.
    pub fn create_like(
        &mut self,
        model: Op,
        at: Position,
        operator: impl Into<Operator>,
        operands: &[Value],
        results: &[Type],
    ) -> Op {
        self.create_from(Some(model), at, operator.into(), operands, results)
    }

    fn create_from(
        &mut self,
        model: Option<Op>,
        at: Position,
        operator: Operator,
        operands: &[Value],
        results: &[Type],
    ) -> Op {
        let op = self.body.push_op(operator, operands, results);
        self.link_operands(op);
        if let Some(model) = model {
            self.locate_like(op, model);
        }
        self.place(op, at);
        op
    }

    /// A new jump at the end of `block`.
    pub fn jump(&mut self, block: Block, target: Block, arguments: &[Value]) -> Op {
        let op = self.create(Position::End(block), Opcode::Jump, &[], &[]);
        self.set_successors(op, &[(target, arguments)]);
        op
    }

    /// Gives `op` all its regions, which are empty.
    pub fn add_regions(&mut self, op: Op, count: usize) -> Run<Region> {
        self.graph_changed();
        self.body.push_regions(op, count)
    }

    /// Changes what `op` is. Its opaque attributes must be its own.
    pub fn set_operator(&mut self, op: Op, operator: Operator) {
        let old = std::mem::replace(&mut self.body.ops[op].operator, operator);
        self.revision += u64::from(old != operator);
        if old.opcode.is(Traits::WEAK) != operator.opcode.is(Traits::WEAK) {
            self.unlink_uses(self.operand_uses(op));
            self.link_operands(op);
        }
    }

    /// Changes the type of a result or block argument. Its users must be made to fit.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        assert!(self.as_constant(value).is_none(), "a constant's type is part of it");
        self.body.values[value].ty = ty;
        self.revision += 1;
    }

    /// Gives `op` new results: one in place of each old one that passes `keep`, then one of each
    /// `added` type. Whatever still uses a result that is not kept gets `poison`.
    pub fn reshape_results(
        &mut self,
        op: Op,
        mut keep: impl FnMut(Value) -> bool,
        added: &[Type],
    ) -> Run<Value> {
        let old = self.results(op);
        let kept: Vec<Value> = old.iter().filter(|&result| keep(result)).collect();
        let types: Vec<Type> =
            kept.iter().map(|&result| self.type_of(result)).chain(added.iter().copied()).collect();
        let new = self.body.push_results(op, &types);
        self.body.ops[op].results = new;
        for (old, new) in kept.into_iter().zip(new) {
            self.trace.values[new] = self.trace.values[old];
            self.replace_all_uses(old, new);
        }
        for result in old {
            self.retire(result);
        }
        self.revision += 1;
        new
    }

    /// Moves `op` to `at`, from wherever it is. Its positional decorations stay behind.
    pub fn place(&mut self, op: Op, at: Position) {
        if at != Position::Before(op) && at != Position::After(op) {
            self.leave_decorations_behind(op);
            self.carry(op, at);
        }
    }

    /// Moves `op` to `at` with all its decorations.
    #[inline]
    pub(super) fn carry(&mut self, op: Op, at: Position) {
        self.body.unlink_op(op);
        self.revision += 1;
        if self.body.ops[op].children.is_some() {
            self.graph_changed();
        }
        let (parent, next) = match at {
            Position::Before(next) => (self.body.ops[next].parent, Some(next)),
            Position::After(previous) => (self.body.ops[previous].parent, self.next_op(previous)),
            Position::Start(block) => (Parent::Block(block), self.first_op(block)),
            Position::End(block) => (Parent::Block(block), None),
            Position::Decorating(host) => return self.body.attach(op, host),
            Position::Detached => return,
        };
        self.body.link_op(op, parent, next);
        if let (Parent::Block(block), None) = (parent, next)
            && let Some(waiting) = self.body.blocks[block].waiting.take()
        {
            self.prepend_decorations(waiting, op);
        }
    }

    /// Makes every use of the one result of `op` a use of `value`, and discards `op`.
    pub fn replace_with_value(&mut self, op: Op, value: Value) {
        self.replace_with_values(op, &[value]);
    }

    /// Makes every use of a result of `op` a use of its counterpart, and discards `op`.
    pub fn replace_with_values(&mut self, op: Op, values: &[Value]) {
        assert_eq!(self.results(op).len(), values.len());
        for (result, &value) in self.results(op).iter().zip(values) {
            self.replace_all_uses(result, value);
        }
        self.discard(op);
    }

    /// Erases `op` with everything nested in it. Whatever still uses a value that it defines gets
    /// `poison`.
    pub fn discard(&mut self, op: Op) {
        if !self.is_erased(op) {
            self.leave_decorations_behind(op);
            self.destroy(op);
        }
    }

    pub(super) fn destroy(&mut self, op: Op) {
        while let Some(decoration) = { self.decorations(op).next() } {
            self.destroy(decoration);
        }
        self.unlink_uses(self.operand_uses(op));
        self.body.ops[op].operands = Run::EMPTY;
        if !self.edges(op).is_empty() {
            self.set_successors(op, &[]);
        }
        for region in self.regions(op) {
            while let Some(block) = self.first_block(region) {
                self.discard_block(block);
            }
        }
        for result in self.results(op) {
            self.abandon(result);
        }
        self.carry(op, Position::Detached);
        self.body.ops[op].parent = Parent::Erased;
    }

    /// Hands the positional decorations of `op` to the next operation, or to the block until it has
    /// one.
    #[inline]
    fn leave_decorations_behind(&mut self, op: Op) {
        let (Some(attachment), Some(block)) =
            (self.body.ops[op].decorations.expand(), self.block_of(op))
        else {
            return;
        };
        // Positional decorations come first, so the rest are found without walking them all.
        let mut own = Vec::new();
        while let Some(last) = self.body.attachments[attachment].ops.last.expand()
            && !self.opcode(last).is(Traits::POSITIONAL)
        {
            self.body.unlink_op(last);
            own.push(last);
        }
        self.body.ops[op].decorations = None.into();
        match self.next_op(op) {
            Some(next) => self.prepend_decorations(attachment, next),
            None => {
                self.body.blocks[block].waiting =
                    self.concatenate(attachment, self.body.blocks[block].waiting, None)
            }
        }
        for decoration in own.into_iter().rev() {
            self.carry(decoration, Position::Decorating(op));
        }
    }

    fn prepend_decorations(&mut self, earlier: Attachment, host: Op) {
        self.body.ops[host].decorations =
            self.concatenate(earlier, self.body.ops[host].decorations, Some(host));
    }

    /// Joins two lists of decorations by moving the shorter one.
    fn concatenate(
        &mut self,
        earlier: Attachment,
        later: PackedOption<Attachment>,
        host: Option<Op>,
    ) -> PackedOption<Attachment> {
        let body = &mut self.body;
        let mut kept = earlier;
        match later.expand() {
            Some(later) if body.attachments[later].length > body.attachments[earlier].length => {
                while let Some(last) = body.attachments[earlier].ops.last.expand() {
                    body.unlink_op(last);
                    body.link_op(
                        last,
                        Parent::Attachment(later),
                        body.attachments[later].ops.first.expand(),
                    );
                }
                kept = later;
            }
            Some(later) => {
                while let Some(first) = body.attachments[later].ops.first.expand() {
                    body.unlink_op(first);
                    body.link_op(first, Parent::Attachment(earlier), None);
                }
            }
            None => {}
        }
        body.attachments[kept].host = host.into();
        kept.into()
    }
}
