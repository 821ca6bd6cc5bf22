//! Writes a module as one unit.

use clave_ir::format::{Assembly, Format};
use clave_ir::{Diagnostic, Name};

pub(crate) struct Units<'a>(&'a Assembly<'a>);

impl<'a> Units<'a> {
    pub(crate) fn new(assembly: &'a Assembly<'a>) -> Self {
        Self(assembly)
    }

    pub(crate) fn groups(&self) -> Vec<Vec<usize>> {
        Vec::from_iter((!self.0.items.is_empty()).then(|| (0..self.0.items.len()).collect()))
    }

    pub(crate) fn write(&self, _: &[usize], _: bool) -> Result<Vec<u8>, Diagnostic> {
        whole(self.0)
    }

    pub(crate) fn promoted(&self) -> Vec<Name> {
        Vec::new()
    }
}

pub(crate) fn whole(_: &Assembly<'_>) -> Result<Vec<u8>, Diagnostic> {
    let _ = <dyn Format>::write;
    todo!()
}
