//! An environment for running passes on a body that belongs to no module.

use clave_ir::{
    Body, Constant, DataLayout, Declaration, Declarations, Dialect, Operator, Stage, Symbol, Target,
};

use crate::analysis::Summary;
use crate::{Environment, Level, Note};

/// A module with one function, `test`.
#[derive(Default)]
pub struct Alone {
    /// The sizes of types.
    pub layout: DataLayout,
    /// How whatever it calls is declared.
    pub callee: Option<Operator>,
}

impl Declarations for Alone {
    fn layout(&self) -> DataLayout {
        self.layout
    }

    fn target(&self) -> Target {
        Target::host()
    }

    fn declaration(&self, _: Symbol) -> Option<Declaration> {
        let operator = self.callee?;
        Some(Declaration { operator, defined: false, decorations: Default::default() })
    }

    fn dialects(&self) -> &[&'static Dialect] {
        &[]
    }
}

impl Environment for Alone {
    fn current(&self) -> Symbol {
        Symbol::external(clave_ir::name!("test"))
    }

    fn level(&self) -> Level {
        Level::default()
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

    fn decision(&self, _: Symbol) -> Option<&Note> {
        None
    }

    fn writes_llvm(&self) -> bool {
        false
    }

    fn poll(&self) {}
}
