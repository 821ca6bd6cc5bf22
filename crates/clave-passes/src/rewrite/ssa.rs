//! Restores SSA form for a value that has gained more definitions.
//!
//! A query walks backwards to the definitions and imagines an argument on each block that it
//! passes. An imagined argument with only one input stands for that input, and those that remain
//! become real. No dominators are needed, so the graph may change between one variable and the
//! next, and nothing recurses.

use clave_ir::{Block, Editor, Region, Use, User, Value};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

/// How often the imagined arguments are swept for trivial ones. Each sweep sees through one more
/// level of loops.
const SWEEPS: usize = 8;

/// Finds the value of one variable anywhere in a region, given its value at the ends of some
/// blocks.
///
/// Its tables are reused from one variable to the next, so keep one for a whole pass. The variable
/// must not be a token.
#[derive(Default)]
pub struct SsaUpdater {
    model: Option<Value>,
    blocks: SecondaryMap<Block, State>,
    touched: Vec<Block>,
    walked: usize,
}

#[derive(Clone, Copy, Default)]
struct State {
    at_start: Option<Source>,
    at_end: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Value(Value),
    /// Whatever the variable is at the start of this block. For the block itself, that is an
    /// imagined argument.
    Start(Block),
    Undefined,
}

impl SsaUpdater {
    /// Forgets all definitions, and turns to a variable with the type and name of `model`.
    pub fn start(&mut self, model: Value) {
        self.model = Some(model);
        for block in self.touched.drain(..) {
            self.blocks[block] = State::default();
        }
    }

    /// Says that the variable is `value` at the end of `block`. All definitions must come before
    /// the first query.
    pub fn define(&mut self, block: Block, value: Value) {
        self.blocks[block].at_end = Some(value);
        self.touched.push(block);
    }

    /// The variable at the end of `block`.
    pub fn value_at_end(&mut self, editor: &mut Editor, block: Block) -> Value {
        self.blocks[block].at_end.unwrap_or_else(|| self.value_at_start(editor, block))
    }

    /// The variable at the start of `block`. It is `poison` on paths with no definition.
    ///
    /// It may add arguments to blocks and edges, which voids the [`Use`]s of those edges.
    pub fn value_at_start(&mut self, editor: &mut Editor, block: Block) -> Value {
        let model = self.model.expect("a variable has been started");
        let mut joins = self.imagine_arguments(editor, block);
        joins.reverse();
        for &join in &joins {
            let argument = editor.add_bare_argument(join, editor.type_of(model));
            editor.name_like(argument, model);
            self.blocks[join].at_start = Some(Source::Value(argument));
        }
        let real = |editor: &mut Editor, source| match source {
            Source::Value(value) => value,
            _ => editor.poison(editor.type_of(model)),
        };
        for join in joins {
            for edge in editor.incoming(join).collect::<SmallVec<[_; 8]>>() {
                let input = real(editor, self.source_at_end(editor.edge_source_block(edge)));
                editor.push_edge_argument(edge, input);
            }
        }
        real(editor, self.source_at_start(block))
    }

    /// Makes each use of `original` outside its own block use whichever definition reaches it:
    /// `original`, or one of its `copies`, each of which holds at the end of its block.
    ///
    /// Uses in a block that has a copy are taken to come before the copy, unless they are arguments
    /// of its edges. A debug record that would need a block argument of its own gets `poison`.
    pub fn repair(&mut self, editor: &mut Editor, original: Value, copies: &[(Block, Value)]) {
        let Some(home) = editor.defining_block(original) else { return };
        let Some(region) = editor.region_of(home) else { return };
        let elsewhere = |slot| {
            Some((editor.user(slot), block_of_use(editor, slot, region).filter(|&at| at != home)?))
        };
        let uses: SmallVec<[_; 8]> = editor.uses(original).filter_map(elsewhere).collect();
        let records: SmallVec<[_; 8]> = editor.weak_uses(original).filter_map(elsewhere).collect();
        self.start(original);
        self.define(home, original);
        for &(block, copy) in copies.iter() {
            self.define(block, copy);
        }
        for (user, block) in uses {
            let value = match user {
                User::Argument(edge, _) if editor.edge_source_block(edge) == block => {
                    self.value_at_end(editor, block)
                }
                _ => self.value_at_start(editor, block),
            };
            editor.set_use(slot_of(editor, user), value);
        }
        let walked = self.walked;
        for (user, block) in records {
            self.imagine_arguments(editor, block);
            let value = match self.source_at_start(block) {
                Source::Value(value) => value,
                _ => editor.poison(editor.type_of(original)),
            };
            editor.set_use(slot_of(editor, user), value);
        }
        self.walked = walked;
    }

    /// The number of blocks that all queries so far have passed, for a caller that keeps a budget.
    pub fn walked(&self) -> usize {
        self.walked
    }

    /// Walks back from `block`, and returns the new blocks that need an argument.
    fn imagine_arguments(&mut self, editor: &Editor, block: Block) -> SmallVec<[Block; 16]> {
        let mut joins = SmallVec::<[Block; 16]>::new();
        let mut stack = SmallVec::<[_; 16]>::new();
        let mut next = Some(block).filter(|&block| self.blocks[block].at_start.is_none());
        loop {
            if let Some(block) = next {
                self.blocks[block].at_start = Some(Source::Start(block));
                self.touched.push(block);
                self.walked += 1;
                stack.push((block, editor.predecessors(block)));
            }
            let Some((block, predecessors)) = stack.last_mut() else { break };
            next = predecessors.find(|&other| {
                matches!(self.blocks[other], State { at_start: None, at_end: None })
            });
            if next.is_none() {
                joins.extend(Some(*block).filter(|&block| !self.settle(editor, block)));
                stack.pop();
            }
        }
        for _ in 0..SWEEPS {
            let count = joins.len();
            joins.retain(|join| !self.settle(editor, *join));
            if joins.len() == count {
                break;
            }
        }
        joins
    }

    /// Replaces the imagined argument of `block` with its input, if it has at most one. Returns
    /// whether it has.
    fn settle(&mut self, editor: &Editor, block: Block) -> bool {
        let mut only = None;
        for predecessor in editor.predecessors(block) {
            let input = self.source_at_end(predecessor);
            if input != Source::Start(block) && *only.get_or_insert(input) != input {
                return false;
            }
        }
        self.blocks[block].at_start = Some(only.unwrap_or(Source::Undefined));
        true
    }

    fn source_at_end(&mut self, block: Block) -> Source {
        self.blocks[block].at_end.map_or_else(|| self.source_at_start(block), Source::Value)
    }

    /// Follows the settled blocks from `block`, and shortens that path.
    fn source_at_start(&mut self, block: Block) -> Source {
        let onward =
            |states: &SecondaryMap<Block, State>, block: Block| match states[block].at_start {
                Some(Source::Start(next)) if next != block => Some(next),
                _ => None,
            };
        let last = std::iter::successors(Some(block), |&block| onward(&self.blocks, block))
            .last()
            .unwrap_or(block);
        let source = self.blocks[last].at_start;
        let mut current = block;
        while let Some(next) = onward(&self.blocks, current) {
            self.blocks[current].at_start = source;
            current = next;
        }
        source.unwrap_or(Source::Undefined)
    }
}

/// The block of `region` that holds the user of `slot`, at any depth.
fn block_of_use(editor: &Editor, slot: Use, region: Region) -> Option<Block> {
    let mut blocks = editor.ancestors(editor.user_op(slot)).filter_map(|op| editor.block_of(op));
    blocks.find(|&block| editor.region_of(block) == Some(region))
}

fn slot_of(editor: &Editor, user: User) -> Use {
    match user {
        User::Operand(op, index) => editor.operand_uses(op).get(index),
        User::Argument(edge, index) => editor.edge_uses(edge).get(index),
    }
}
