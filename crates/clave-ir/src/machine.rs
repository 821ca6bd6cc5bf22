//! What a code generator that works on one item at a time provides, and what it is given.
//!
//! ```text
//! body ─ compile ─┬──────────┬─ program ─ an object, or code in memory
//!                 └─ lines ──┘
//! ```

use std::any::Any;
use std::sync::Arc;

use bytes::Bytes;

use crate::format::{SourcePath, Subprogram};
use crate::{Body, Declaration, Declarations, Name, Op, Symbol, Target};

/// Makes machine code.
pub trait CodeGenerator: Send + Sync {
    /// Compiles the definition `symbol`, which holds only what LLVM's IR can. The result must
    /// depend on nothing but `body` and the answers of `context`.
    fn compile(
        &self,
        symbol: Symbol,
        body: &Body,
        context: &dyn CodeContext,
    ) -> Result<MachineCode, Unsupported>;
}

/// What compiling an item may ask for.
pub trait CodeContext {
    /// The rest of the module.
    fn declarations(&self) -> &dyn Declarations;

    /// The [labels](Body::labels) of the body that is compiled for `function`.
    fn labels(&self, function: Symbol) -> Vec<Name>;

    /// What has been [stored](Self::store) under `key`, perhaps by another process.
    fn load(&self, key: u128) -> Option<Bytes>;

    /// Offers newly made code for a later [`load`](Self::load).
    fn store(&self, key: u128, bytes: Vec<u8>);
}

/// A compiled item.
#[derive(Clone, Debug)]
pub struct MachineCode {
    /// The code or data, in the generator's own form.
    pub content: Arc<dyn Any + Send + Sync>,
    /// The key under which it is stored, if it is.
    pub key: Option<u128>,
    /// The operation of each run of instructions, in the order of the code.
    pub ops: Vec<Op>,
}

/// A construct that a code generator cannot express.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Unsupported {
    /// What it is, as a noun phrase such as "inline assembly".
    pub construct: String,
    /// The operation that has it, if it is not the item as a whole.
    pub op: Option<Op>,
    /// Whether the whole module needs another code generator, as for a sanitizer.
    pub spreads: bool,
}

impl Unsupported {
    /// A construct of one item.
    pub fn new(construct: impl Into<String>) -> Self {
        Self { construct: construct.into(), op: None, spreads: false }
    }

    /// The same, in this operation.
    pub fn at(self, op: Option<Op>) -> Self {
        Self { op, ..self }
    }
}

/// The compiled items of a module.
pub struct Program<'a> {
    /// The machine that it is for.
    pub target: Target,
    /// All items, in order.
    pub items: Vec<ProgramItem<'a>>,
}

/// One item of a [`Program`].
#[derive(Clone, Copy)]
pub struct ProgramItem<'a> {
    /// Its identity.
    pub symbol: Symbol,
    /// Its name in the output, which a local item may lack.
    pub name: Name,
    /// Its header. A local item that another code generator needs too is hidden instead.
    pub declaration: Declaration,
    /// Its code, unless it is defined elsewhere.
    pub code: Option<&'a MachineCode>,
    /// Where its code stands in the user's sources, if it has debug information.
    pub lines: Option<&'a Lines>,
}

/// The source positions of a function's code.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Lines {
    /// The function itself, and then each inlined call, after the scope that makes it.
    pub scopes: Vec<Scope>,
    /// The place of each of [`MachineCode::ops`], if it has one.
    pub places: Vec<Option<SourcePlace>>,
}

/// A function, or one inlined copy of it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Scope {
    /// The function.
    pub subprogram: Subprogram,
    /// The call that it is inlined at.
    pub call: Option<SourcePlace>,
}

/// A line and a column in one of [`Lines::scopes`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[expect(missing_docs, reason = "the fields' names say what they are")]
pub struct SourcePlace {
    pub file: SourcePath,
    pub line: u32,
    pub column: u32,
    pub scope: u32,
}

impl Body {
    /// The labels of the function's blocks whose addresses are taken, in order.
    pub fn labels(&self) -> Vec<Name> {
        self.child_blocks(self.root()).filter_map(|block| self.label(block)).collect()
    }
}
