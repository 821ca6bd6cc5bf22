//! The only way to change a body.

mod blocks;
mod chains;
mod clone;
mod error;
mod finish;
mod life_cycle;
mod ops;
mod state;
mod uses;
mod visit;

use std::ops::Deref;
use std::sync::Arc;

pub use blocks::BlockPosition;
use chains::Chains;
pub use clone::Mapping;
use cranelift_entity::SecondaryMap;
pub use error::EditError;
pub use life_cycle::Depth;
pub use ops::Position;
pub use state::OperationState;
use uses::Owner;
pub use uses::User;
pub use visit::{Order, Walk};

use crate::body::ConstantIndex;
use crate::{Block, Body, Cfg, Constant, DominatorTree, Edge, Op, Symbol, Trace, Type, Use, Value};

/// Changes a [`Body`], and keeps its use lists and predecessors exact at every step.
///
/// It dereferences to the body. Handles stay valid until [`finish`](Self::finish), and none is
/// reused. The editor also records where each thing came from, which is how names, lines and
/// metadata follow the code.
pub struct Editor {
    body: Body,
    constants: Option<ConstantIndex>,
    uses: Chains<Value, Use>,
    weak_uses: Chains<Value, Use>,
    owners: SecondaryMap<Use, Owner>,
    predecessors: Chains<Block, Edge>,
    trace: Trace,
    dominators: Option<Arc<DominatorTree>>,
    revision: u64,
    made: Vec<MadeItem>,
}

/// A function or global that a pass has added to the module.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct MadeItem {
    /// Its symbol.
    pub symbol: Symbol,
    /// Its body.
    pub body: Body,
}

impl Editor {
    /// Starts an edit.
    pub fn new(body: Body) -> Self {
        let mut editor = Self {
            constants: None,
            uses: Chains::with_sizes(body.value_count(), body.operands.len()),
            weak_uses: Chains::with_sizes(0, 0),
            owners: SecondaryMap::with_capacity(body.operands.len()),
            predecessors: Chains::with_sizes(body.block_count(), body.edge_count()),
            trace: Trace::identity(&body),
            dominators: None,
            revision: 0,
            made: Vec::new(),
            body,
        };
        editor.owners.resize(editor.body.operands.len());
        // Chains grow at the front, so going backwards leaves them in the order of the text.
        for op in (0..editor.op_count() as u32).rev().map(Op::from_u32) {
            editor.link_operands(op);
            for edge in editor.edges(op).iter().rev() {
                editor.link_edge(edge);
            }
        }
        editor
    }

    /// Starts an edit of a body whose dominators are known.
    pub fn with_dominators(body: Body, dominators: Arc<DominatorTree>) -> Self {
        Self { dominators: Some(dominators), ..Self::new(body) }
    }

    /// The dominator tree of the body as it is now. It is computed again only after the graph has
    /// changed.
    pub fn dominators(&mut self) -> Arc<DominatorTree> {
        Arc::clone(
            self.dominators
                .get_or_insert_with(|| Arc::new(DominatorTree::new(Cfg::new(&self.body)))),
        )
    }

    /// A number that grows with every change. Comparing two readings tells whether anything
    /// happened between them.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The body's one value for `constant`.
    pub fn constant(&mut self, constant: Constant) -> Value {
        self.constants
            .get_or_insert_with(|| ConstantIndex::of(&self.body))
            .value(&mut self.body, constant)
    }

    /// The integer constant of type `ty` with the low bits of `value`.
    pub fn integer(&mut self, ty: Type, value: i64) -> Value {
        self.constant(Constant::integer(ty, value))
    }

    /// `poison` of type `ty`.
    pub fn poison(&mut self, ty: Type) -> Value {
        self.constant(Constant::poison(ty))
    }

    /// `undef` of type `ty`.
    pub fn undef(&mut self, ty: Type) -> Value {
        self.constant(Constant::undef(ty))
    }

    /// Gives `op` the source position of `model`. It must have no opaque attribute of its own.
    pub fn locate_like(&mut self, op: Op, model: Op) {
        self.trace.ops[op] = self.trace.ops[model];
    }

    /// Takes the debug location from `op`, as is right when it moves to a block where its line
    /// would mislead.
    pub fn drop_location(&mut self, op: Op) {
        self.trace.ops[op] = self.trace.ops[op].without_location();
    }

    /// Lets `value` take the user's name for `model`.
    pub fn name_like(&mut self, value: Value, model: Value) {
        self.trace.values[value] = self.trace.values[model].without_location();
    }

    /// Adds an item to the module, unless that defines `symbol` already.
    ///
    /// Many edits may add the same item, so the symbol must decide the body: tag a local one with
    /// the body's [fingerprint](crate::Fingerprint). The passes that run together with this one
    /// neither see the item nor run on it.
    pub fn add_item(&mut self, symbol: Symbol, body: Body) {
        if self.made.iter().all(|item| item.symbol != symbol) {
            self.made.push(MadeItem { symbol, body });
        }
    }

    /// Takes the items that were [added](Self::add_item).
    pub fn take_made_items(&mut self) -> Vec<MadeItem> {
        std::mem::take(&mut self.made)
    }

    fn graph_changed(&mut self) {
        self.dominators = None;
        self.revision += 1;
    }
}

impl Deref for Editor {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        &self.body
    }
}
