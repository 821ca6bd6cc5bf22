//! The checked life cycle of an operation. Each method checks all that it needs first, so an error
//! changes nothing.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::error::require;
use super::{EditError, Editor, Mapping, Position};
use crate::{Block, Body, Op, Trace, Traits, Value};

/// How much of an operation [`Editor::duplicate`] copies.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Depth {
    /// Everything that is nested in it.
    Deep,
    /// Nothing that is nested in it. The copy has as many regions, all empty.
    WithoutRegions,
}

/// The life of an operation, with every misuse reported as an [`EditError`] that changes nothing.
///
/// The editor's other methods do the same work without the checks, and panic on misuse.
///
/// ```
/// use clave_ir::{Builder, EditError, Editor, Opcode, OperationState, Position, Type};
///
/// let mut builder = Builder::new(Opcode::Function);
/// let region = builder.add_regions(builder.root(), 1).get(0);
/// let entry = builder.append_new_block(region);
/// let parameter = builder.add_argument(entry, Type::I32);
/// let mut editor = Editor::new(builder.finish());
///
/// let double = editor.build(&OperationState::new(Opcode::Add).operands([parameter; 2]).results([Type::I32]))?;
/// let sum = editor.result(double);
/// let exit = editor.build(&OperationState::new(Opcode::Return).operands([sum]))?;
/// editor.insert(exit, Position::End(entry))?;
/// editor.insert(double, Position::Before(exit))?;
///
/// assert_eq!(editor.erase(double), Err(EditError::StillUsed { value: sum, user: exit }));
/// editor.replace_operand(exit, 0, parameter)?;
/// editor.erase(double)?;
/// assert!(editor.ops(entry).eq([exit]));
/// # Ok::<(), EditError>(())
/// ```
impl Editor {
    /// Makes a detached copy of `op`, and records in `mapping` what became of each value, block and
    /// operation.
    ///
    /// The copy's operands and successors go through the mapping, also those that are defined
    /// further on.
    pub fn duplicate(
        &mut self,
        op: Op,
        depth: Depth,
        mapping: &mut Mapping,
    ) -> Result<Op, EditError> {
        self.check_op(op)?;
        let copied =
            if depth == Depth::Deep { self.contents(op) } else { self.with_decorations(vec![op]) };
        let defined: FxHashSet<Value> = copied.iter().flat_map(|&op| self.results(op)).collect();
        for &part in &copied {
            for value in self.inputs(part).filter(|value| !defined.contains(value)) {
                self.check_values(&[mapping.value(value)])?;
            }
            for edge in self.edges(part) {
                self.check_block(mapping.block(self.edge_target(edge)))?;
            }
        }
        Ok(match depth {
            Depth::Deep => self.clone_op(op, Position::Detached, mapping),
            Depth::WithoutRegions => self.clone_without_regions(op, Position::Detached, mapping),
        })
    }

    /// Puts the detached `op` before or after another, at either end of a block, or onto a host.
    pub fn insert(&mut self, op: Op, at: Position) -> Result<(), EditError> {
        self.check_movable(op)?;
        require(self.is_detached(op), EditError::AlreadyPlaced(op))?;
        self.check_position(op, at)?;
        self.place(op, at);
        Ok(())
    }

    /// Moves `op` from its place to another. Its debug records stay behind.
    pub fn move_to(&mut self, op: Op, at: Position) -> Result<(), EditError> {
        self.check_placed(op)?;
        self.check_position(op, at)?;
        self.place(op, at);
        Ok(())
    }

    /// Takes `op` from its place. It keeps its operands and its uses, and can be inserted again.
    pub fn detach(&mut self, op: Op) -> Result<(), EditError> {
        self.move_to(op, Position::Detached)
    }

    /// Makes every use of a result of `old` a use of its counterpart in `new`, and erases `old`. If
    /// `new` is detached, it takes the place of `old`.
    pub fn replace_op(&mut self, old: Op, new: Op) -> Result<(), EditError> {
        self.check_movable(old)?;
        self.check_movable(new)?;
        require(!self.is_within(new, old), EditError::InsideItself(old))?;
        let types = |op| self.results(op).iter().map(|result| self.type_of(result));
        require(types(old).eq(types(new)), EditError::DifferentResults { old, new })?;
        // Such a use would become a use of `new` by itself.
        if let Some(value) = self.inputs(new).find(|&value| self.defining_op(value) == Some(old)) {
            return Err(EditError::StillUsed { value, user: new });
        }
        self.check_self_contained(old, |value| self.defining_op(value) != Some(old))?;
        if self.is_detached(new) && !self.is_detached(old) {
            self.insert(new, Position::After(old))?;
        }
        let results: Vec<Value> = self.results(new).iter().collect();
        self.replace_with_values(old, &results);
        Ok(())
    }

    /// Makes `value` the operand of `op` at `index`.
    pub fn replace_operand(&mut self, op: Op, index: usize, value: Value) -> Result<(), EditError> {
        self.check_op(op)?;
        check_index(index, self.operands(op).len())?;
        self.check_values(&[value])?;
        self.set_operand(op, index, value);
        Ok(())
    }

    /// Puts any number of `values` in the place of a range of operands. An empty range inserts
    /// them.
    pub fn replace_operands(
        &mut self,
        op: Op,
        range: Range<usize>,
        values: &[Value],
    ) -> Result<(), EditError> {
        self.check_op(op)?;
        self.check_values(values)?;
        let old = self.operands(op);
        let count = self.operands(op).len();
        let index = if range.end > count { range.end } else { range.start };
        require(old.get(range.clone()).is_some(), EditError::OutOfRange { index, count })?;
        let operands = [&old[..range.start], values, &old[range.end..]].concat();
        self.set_operands(op, &operands);
        Ok(())
    }

    /// Makes the edge of `op` at `index` enter `target` with these arguments.
    pub fn replace_successor(
        &mut self,
        op: Op,
        index: usize,
        target: Block,
        arguments: &[Value],
    ) -> Result<(), EditError> {
        self.check_op(op)?;
        check_index(index, self.edges(op).len())?;
        self.check_successor(target, arguments)?;
        self.redirect(self.edges(op).get(index), target, arguments);
        Ok(())
    }

    /// Replaces all edges of `op`. Their number may change.
    pub fn replace_successors(
        &mut self,
        op: Op,
        successors: &[(Block, &[Value])],
    ) -> Result<(), EditError> {
        self.check_op(op)?;
        for &(target, arguments) in successors {
            self.check_successor(target, arguments)?;
        }
        self.set_successors(op, successors);
        Ok(())
    }

    /// Takes all operands and edges from `op` and from everything in it, so that operations which
    /// use each other can be erased one by one.
    pub fn drop_all_references(&mut self, op: Op) -> Result<(), EditError> {
        self.check_op(op)?;
        for part in self.contents(op) {
            self.set_operands(part, &[]);
            if !self.edges(part).is_empty() {
                self.set_successors(part, &[]);
            }
        }
        Ok(())
    }

    /// Makes every use of a value that `op` defines, as a result or anywhere inside, a use of
    /// `poison`.
    pub fn drop_all_defined_uses(&mut self, op: Op) -> Result<(), EditError> {
        self.check_op(op)?;
        for value in self.defined_values(&self.contents(op)) {
            self.abandon(value);
        }
        Ok(())
    }

    /// Erases `op` with everything in it. Nothing outside may still use what it defines, but for
    /// debug records.
    pub fn erase(&mut self, op: Op) -> Result<(), EditError> {
        self.check_movable(op)?;
        self.check_self_contained(op, |_| true)?;
        self.discard(op);
        Ok(())
    }

    /// What [`finish`](Self::finish) gives, unless the body still needs an operation that is
    /// detached. The edit can go on after either.
    pub fn try_finish(&self) -> Result<(Body, Trace), EditError> {
        let parts = self.contents(self.root());
        let values: FxHashSet<Value> = self.defined_values(&parts).into_iter().collect();
        let blocks: FxHashSet<Block> = parts.iter().flat_map(|&op| self.child_blocks(op)).collect();
        for &user in &parts {
            for value in self.inputs(user) {
                let is_defined = self.as_constant(value).is_some() || values.contains(&value);
                require(is_defined, EditError::StillUsed { value, user })?;
            }
            for edge in self.edges(user) {
                let block = self.edge_target(edge);
                require(blocks.contains(&block), EditError::StillTargeted { block, user })?;
            }
        }
        Ok(self.snapshot())
    }

    /// Checks that nothing outside `op` leads to one of its blocks, or uses one of its values that
    /// `matters`.
    fn check_self_contained(
        &self,
        op: Op,
        matters: impl Fn(Value) -> bool,
    ) -> Result<(), EditError> {
        let parts = self.contents(op);
        let stays_behind =
            |part: Op| self.host(part) == Some(op) && self.opcode(part).is(Traits::POSITIONAL);
        let outside = |&user: &Op| !self.is_within(user, op) || stays_behind(user);
        for value in self.defined_values(&parts).into_iter().filter(|&value| matters(value)) {
            if let Some(user) = self.users(value).find(outside) {
                return Err(EditError::StillUsed { value, user });
            }
        }
        for block in parts.iter().flat_map(|&part| self.child_blocks(part)) {
            let mut sources = self.incoming(block).map(|edge| self.edge_source(edge));
            if let Some(user) = sources.find(outside) {
                return Err(EditError::StillTargeted { block, user });
            }
        }
        Ok(())
    }

    /// `op`, all that is nested in it, and the decorations of these.
    fn contents(&self, op: Op) -> Vec<Op> {
        self.with_decorations(std::iter::once(op).chain(self.nested_ops(op)).collect())
    }

    fn with_decorations(&self, mut ops: Vec<Op>) -> Vec<Op> {
        let mut done = 0;
        while let Some(&op) = ops.get(done) {
            for decoration in self.decorations(op) {
                ops.push(decoration);
                ops.extend(self.nested_ops(decoration));
            }
            done += 1;
        }
        ops
    }

    fn defined_values(&self, ops: &[Op]) -> Vec<Value> {
        let arguments = |op| self.child_blocks(op).flat_map(|block| self.arguments(block)).copied();
        ops.iter().flat_map(|&op| self.results(op).iter().chain(arguments(op))).collect()
    }
}

fn check_index(index: usize, count: usize) -> Result<(), EditError> {
    require(index < count, EditError::OutOfRange { index, count })
}
