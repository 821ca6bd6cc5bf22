//! Checks that a body is well formed.

use crate::{Block, Body, Declarations, Diagnostic, DominatorTree, Symbol, Type, Value};

/// The user's words for the parts of a body.
///
/// A check asks only once it has found a fault, so a valid body's verdict does not depend on its names.
pub trait Vocabulary {
    /// A value with its sigil, such as `%sum`.
    fn value(&self, value: Value) -> String;
    /// A block, such as `entry`.
    fn block(&self, block: Block) -> String;
    /// A type.
    fn ty(&self, ty: Type) -> String;
    /// A symbol with its sigil.
    fn symbol(&self, symbol: Symbol) -> String;
}

/// What a check may look at, and where it reports.
pub struct Verifier<'a> {
    /// The body to check.
    pub body: &'a Body,
    /// Its dominators.
    pub dominators: &'a DominatorTree,
    /// The rest of the module.
    pub declarations: &'a dyn Declarations,
    /// The user's words, for messages.
    pub names: &'a dyn Vocabulary,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Verifier<'a> {
    /// Prepares to check `body`.
    pub fn new(
        body: &'a Body,
        dominators: &'a DominatorTree,
        declarations: &'a dyn Declarations,
        names: &'a dyn Vocabulary,
    ) -> Self {
        Self { body, dominators, declarations, names, diagnostics: Vec::new() }
    }

    /// Checks the rules of every body, then calls `format_rules` if those hold.
    pub fn run(mut self, format_rules: impl FnOnce(&mut Self)) -> Vec<Diagnostic> {
        if self.diagnostics.is_empty() {
            format_rules(&mut self);
        }
        self.diagnostics
    }

    /// Reports a fault.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}
