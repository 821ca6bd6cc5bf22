//! The environment of the tests that build their own bodies.

use clave_ir::{Body, Constant, DataLayout, Declaration, Declarations, Operator, Stage, Symbol};

use crate::Environment;
use crate::analysis::Summary;

/// A module with one function.
#[derive(Default)]
pub(crate) struct Alone {
    pub layout: DataLayout,
    /// How whatever it calls is declared.
    pub callee: Option<Operator>,
}

impl Declarations for Alone {
    fn layout(&self) -> DataLayout {
        self.layout
    }

    fn declaration(&self, _: Symbol) -> Option<Declaration> {
        Some(Declaration { operator: self.callee?, defined: false, decorations: Default::default() })
    }
}

impl Environment for Alone {
    fn current(&self) -> Symbol {
        Symbol::external(clave_ir::name!("test"))
    }

    fn initializer(&self, _: Symbol) -> Option<&Constant> {
        None
    }

    fn source(&self, _: Symbol) -> Option<&Body> {
        None
    }

    fn summary(&self, _: Symbol) -> Option<&Summary> {
        None
    }

    fn callee(&self, _: Symbol) -> Option<(Stage, &Body)> {
        None
    }

    fn has_one_user(&self, _: Symbol) -> bool {
        false
    }

    fn poll(&self) {}
}
