//! Checks that each `bufferization.materialize_in_destination` writes where the program will look.
//!
//! A destination that goes back to a parameter or to a buffer must still be in that memory. Any
//! other may be a copy, since nothing could tell.

use clave_ir::{Op, Opcode, Value};
use rustc_hash::FxHashSet;

use super::Planner;
use crate::bufferization::BufferizationOp;
use crate::bufferization::role::Role;
use crate::bufferization::storage::Right;

const READ_ONLY_PARAMETER: &str =
    "its destination is a parameter that is not marked `bufferization.writable = true`";
const READ_ONLY_BUFFER: &str = "its destination is a buffer that is not `restrict writable`";
const COPIED: &str = "its destination has to be copied, so the write would not reach its buffer";

impl Planner<'_> {
    pub(super) fn check_destinations(&mut self) {
        let editor = self.editor;
        for (op, role) in &self.plan.steps {
            if matches!(role, Role::Update(_))
                && BufferizationOp::of(editor, *op) == Some(BufferizationOp::Materialize)
                && let Some(reason) = self.lost_write(editor.result(*op))
            {
                self.plan.refusals.push((*op, reason));
            }
        }
    }

    /// Why `tensor` is not in the memory that it goes back to, if the program can see that.
    fn lost_write(&self, tensor: Value) -> Option<&'static str> {
        let editor = self.editor;
        let mut pending = vec![(tensor, false)];
        let mut seen = FxHashSet::default();
        while let Some((tensor, is_copied)) = pending.pop() {
            let Some(place) = self.memory.places.get(&tensor) else { continue };
            if !seen.insert((tensor, is_copied)) {
                continue;
            }
            let is_read_only = self.memory.storages[place.storage].right == Right::Read;
            let op = self.owner(tensor)?;
            let is_buffer = BufferizationOp::of(editor, op) == Some(BufferizationOp::ToTensor);
            if is_buffer && (is_read_only || self.plan.substitutes.contains_key(&(op, 0))) {
                return Some(READ_ONLY_BUFFER);
            }
            let is_parameter = editor.opcode(op) == Opcode::Function
                && editor.defining_block(tensor).is_some_and(|block| editor.is_entry(block));
            if is_parameter && is_read_only {
                return Some(READ_ONLY_PARAMETER);
            }
            if (is_buffer || is_parameter) && is_copied {
                return Some(COPIED);
            }
            for (user, input) in self.sources(tensor, op) {
                let is_copied = is_copied || self.plan.substitutes.contains_key(&(user, input));
                pending.extend(editor.inputs(user).nth(input).map(|it| (it, is_copied)));
            }
        }
        None
    }

    /// The operation that has `value` as a result, or as an argument of one of its blocks.
    fn owner(&self, value: Value) -> Option<Op> {
        let editor = self.editor;
        let region = || editor.region_of(editor.defining_block(value)?);
        editor.defining_op(value).or_else(|| Some(editor.region_parent(region()?)))
    }

    /// The inputs whose buffer `tensor`, a value of `op`, has if nothing is copied.
    fn sources(&self, tensor: Value, op: Op) -> Vec<(Op, usize)> {
        let editor = self.editor;
        let Some(block) = editor.defining_block(tensor) else { return Vec::new() };
        let is_result = editor.defining_op(tensor).is_some();
        let values: Vec<Value> = if is_result {
            editor.results(op).iter().collect()
        } else {
            editor.arguments(block).to_vec()
        };
        let index = values.iter().take_while(|&&value| value != tensor).count();
        let among_last =
            |user: Op| Some((user, editor.inputs(user).count().checked_sub(values.len() - index)?));
        if !is_result && !editor.is_entry(block) {
            let branches = editor.incoming(block).map(|edge| editor.edge_source(edge));
            return branches.filter_map(among_last).collect();
        }
        let exits = super::exits(editor, op);
        // What `scf.while` is given goes to its first region, and on through its condition.
        let is_first = editor.child_blocks(op).next() == Some(block);
        let users = match Role::of(editor, op, self.boundaries) {
            Role::Update(outputs) if is_result => return vec![(op, outputs.start + index)],
            Role::Slice | Role::Cast | Role::Reshape => return vec![(op, 0)],
            Role::Loop | Role::SharedLoop => &[op][..],
            Role::While if is_first => &[op][..],
            Role::While => &exits[..exits.len().min(1)],
            Role::Choice => &exits[..],
            _ => &[],
        };
        users.iter().copied().filter_map(among_last).collect()
    }
}
