//! The environment of the tests that build their own bodies.

use clave_ir::{DataLayout, Declaration, Declarations, Operator, Symbol};

use crate::Environment;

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
        Some(Declaration {
            operator: self.callee?,
            defined: false,
            decorations: Default::default(),
        })
    }
}

impl Environment for Alone {
    fn current(&self) -> Symbol {
        Symbol::external(clave_ir::name!("test"))
    }
}
