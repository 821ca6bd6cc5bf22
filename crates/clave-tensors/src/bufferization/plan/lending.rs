//! The plan for `bufferization.to_buffer`, which lets the program see the buffer of a tensor.
//!
//! While the program only looks through it, it is freed after its last use. If it goes anywhere
//! else, it lives to the end of its scope. One that the program frees or returns is the program's,
//! and one that could leave its scope in another way is refused.

use clave_ir::{Block, Editor, Op, Opcode, Traits, Type, Value};
use clave_mlir::types::{is_memref, is_tensor};
use rustc_hash::FxHashSet;

use super::{Planner, Substitute};
use crate::bufferization::role::strided_type;
use crate::bufferization::storage::{Lifetime, Right};
use crate::bufferization::{Boundaries, BufferizationOp};
use crate::inspect::Inspect;
use crate::linalg::VIEWS;

const ESCAPES: &str = "its buffer could never be freed, since it is stored or leaves its scope; \
                       pass on a `bufferization.clone` of it";

impl Planner<'_> {
    pub(super) fn lend_buffer(&mut self, op: Op) {
        let editor = self.editor;
        let tensor = editor.operands(op)[0];
        let buffer = editor.result(op);
        let ty = editor.type_of(buffer);
        let fits = ty == strided_type(ty) || self.memory.rely_on_density(tensor);
        if fits && (editor.has_property(op, "read_only") || self.write(op, 0)) {
            self.memory.settle(buffer, self.memory.places[&tensor]);
        } else {
            self.substitute(op, 0, Substitute::Copy, buffer);
        }
        let place = self.memory.places[&buffer];
        let home = self.memory.storage(buffer).home;
        // The tensor may itself stand for a lent buffer, which is freed at the end of its scope.
        let root = self.memory.storage(buffer).root;
        let is_lent_twice = self.memory.storage(buffer).right != Right::Own
            && BufferizationOp::ToTensor
                .defining(editor, root)
                .is_some_and(|bridge| self.memory.places.contains_key(&editor.operands(bridge)[0]));
        let mut escapes = false;
        let mut pending = vec![buffer];
        while let Some(view) = pending.pop() {
            for user in editor.users(view) {
                if VIEWS.contains(&editor.opcode(user).info().mlir) {
                    self.memory.settle(editor.result(user), place);
                    pending.push(editor.result(user));
                } else if takes_over(editor, user) {
                    escapes |= is_lent_twice;
                    self.memory.prolong(view, Lifetime::Unknown);
                } else if !only_accesses(editor, user, view) {
                    let stays = stays_in_scope(editor, user, view, home);
                    escapes |= !stays;
                    self.memory
                        .prolong(view, if stays { Lifetime::Scope } else { Lifetime::Unknown });
                }
            }
        }
        let is_ours = is_lent_twice || self.memory.storage(buffer).right == Right::Own;
        if escapes && is_ours && self.boundaries == Boundaries::Final {
            self.plan.refusals.push((op, ESCAPES));
        }
    }
}

/// Whether `user` frees a buffer, or leaves that to the caller.
fn takes_over(editor: &Editor, user: Op) -> bool {
    matches!(editor.opcode(user), Opcode::MemRefDealloc | Opcode::Return)
        || editor.opcode(user).info().mlir == "memref.realloc"
        || BufferizationOp::of(editor, user) == Some(BufferizationOp::Dealloc)
}

fn is_stored(editor: &Editor, user: Op, value: Value) -> bool {
    let is_store = editor.opcode(user).info().mlir.ends_with(".store");
    (is_store || editor.opcode(user) == Opcode::Store) && editor.operands(user)[0] == value
}

/// Whether `user` does no more with `buffer` than to read or write its elements.
fn only_accesses(editor: &Editor, user: Op, buffer: Value) -> bool {
    const ACCESSES: [&str; 7] = [
        "memref.load",
        "memref.store",
        "memref.copy",
        "memref.dim",
        "memref.rank",
        "affine.load",
        "affine.store",
    ];
    if BufferizationOp::of(editor, user) == Some(BufferizationOp::Clone) {
        return true;
    }
    let name = editor.opcode(user).info().mlir;
    let is_access =
        ACCESSES.contains(&name) || name.starts_with("vector.") || name.starts_with("linalg.");
    is_access
        && !editor.opcode(user).is(Traits::TERMINATOR)
        && !editor.results(user).iter().any(|result| is_memref(editor.type_of(result)))
        && !is_stored(editor, user, buffer)
}

/// Whether all that `user` makes of `buffer`, its address too, stays where what `home` defines is
/// in scope. A callee only borrows it.
fn stays_in_scope(editor: &Editor, user: Op, buffer: Value, home: Block) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![(user, buffer)];
    while let Some((user, value)) = pending.pop() {
        if takes_over(editor, user) || is_stored(editor, user, value) {
            return false;
        }
        let opcode = editor.opcode(user);
        if matches!(opcode, Opcode::Call | Opcode::Load) || only_accesses(editor, user, value) {
            continue;
        }
        let region = editor.block_of(user).and_then(|block| editor.region_of(block));
        let is_outermost = region == editor.region_of(home);
        let receiver = match region {
            Some(region) if opcode.is(Traits::TERMINATOR) => {
                // Only the scope of an entry block has all the blocks that a branch may lead to.
                if is_outermost && (editor.edges(user).is_empty() || !editor.is_entry(home)) {
                    return false;
                }
                editor.region_parent(region)
            }
            _ => user,
        };
        let blocks: Vec<Block> = match editor.edges(user) {
            edges if edges.is_empty() => editor.child_blocks(receiver).collect(),
            edges => edges.iter().map(|edge| editor.edge_target(edge)).collect(),
        };
        let is_passed_on = !blocks.is_empty();
        let arguments = blocks.into_iter().flat_map(|block| editor.arguments(block)).copied();
        for derived in arguments.chain(editor.results(receiver)) {
            let ty = editor.type_of(derived);
            let may_point = if is_passed_on {
                ty == editor.type_of(value)
            } else if editor.results(receiver).len() > 1 {
                is_memref(ty)
            } else {
                ty != Type::I1 && !is_tensor(ty)
            };
            if may_point && seen.insert(derived) {
                pending.extend(editor.users(derived).map(|user| (user, derived)));
            }
        }
    }
    true
}
