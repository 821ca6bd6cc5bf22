//! Checks that a body is well formed.
//!
//! One sweep in the order of the text checks the rules that every body keeps: its structure,
//! dominance, and the types that each opcode takes and gives. Only if those hold come the rules of
//! dialects, and then those of the format, which may therefore index operands and edges freely. A
//! type that only a format understands is left to that format.

mod casts;
mod dominance;
mod expect;
mod memory;
mod operations;
mod structure;
mod structured;

pub use casts::cast_fault;
pub use expect::{counted, lanes};

use crate::{Block, Body, Declarations, Diagnostic, DominatorTree, Symbol, Type, Value};

/// The most faults that are reported for one body. Later ones tend to follow from these.
const MOST_FAULTS: usize = 20;

/// The outcome of checking one rule.
pub type Check = Result<(), Diagnostic>;

/// Whose terms a format uses for operations and for merging values.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Terms {
    /// `add`, and phis.
    Llvm,
    /// `arith.addi`, and block arguments.
    Mlir,
}

/// The user's words for the parts of a body.
///
/// A check asks only once it has found a fault, so a valid body's verdict does not depend on its
/// names.
///
/// By default they are the handles, which suits a body that no text stands behind.
pub trait Vocabulary {
    /// A value with its sigil, such as `%sum`.
    fn value(&self, value: Value) -> String {
        value.to_string()
    }
    /// A block, such as `entry`.
    fn block(&self, block: Block) -> String {
        block.to_string()
    }
    /// A type.
    fn ty(&self, ty: Type) -> String {
        format!("{ty:?}")
    }
    /// A symbol with its sigil.
    fn symbol(&self, symbol: Symbol) -> String {
        format!("{symbol:?}")
    }
    /// The terms for everything else.
    fn terms(&self) -> Terms {
        Terms::Mlir
    }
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
    /// The symbol that the body defines or declares, if it is known.
    pub symbol: Option<Symbol>,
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
        Self { body, dominators, declarations, names, symbol: None, diagnostics: Vec::new() }
    }

    /// Says which symbol the body is, for the rules that depend on its name.
    pub fn of_symbol(self, symbol: Symbol) -> Self {
        Self { symbol: Some(symbol), ..self }
    }

    /// Checks the rules of every body, then those of its dialects, and calls `format_rules` if all
    /// of them hold.
    pub fn run(mut self, format_rules: impl FnOnce(&mut Self)) -> Vec<Diagnostic> {
        let defined_elsewhere = structure::sweep(&mut self);
        if self.is_clean() {
            for (op, definition) in defined_elsewhere {
                definition.verify(&mut self, op);
            }
        }
        if self.is_clean() {
            format_rules(&mut self);
        }
        self.diagnostics
    }

    /// Checks nothing but `rules`, for a verifier that is a step of its own.
    pub fn run_only(mut self, rules: impl FnOnce(&mut Self)) -> Vec<Diagnostic> {
        rules(&mut self);
        self.diagnostics
    }

    /// Reports a fault.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.has_enough() {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports the fault that `check` found, if any.
    #[inline]
    pub fn record(&mut self, check: Check) {
        if let Err(diagnostic) = check {
            self.report(diagnostic);
        }
    }

    /// Whether no error has been reported.
    pub fn is_clean(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Whether further faults would go unreported, so that a sweep may as well stop.
    #[inline]
    pub fn has_enough(&self) -> bool {
        self.diagnostics.len() >= MOST_FAULTS
    }
}
