//! Reads bitcode straight into bodies.
//!
//! The `outline` finds a module's blocks. The `Module` then holds all that its items share, mostly
//! as records that are looked into only on demand, and each item is built from that and from its
//! own block. Bitcode names everything by position, so an item depends on its whole `Module`. Its
//! body does not change with the positions, which is what keeps later work.

mod constants;
mod describe;
mod function;
mod module;
mod nodes;
mod outline;
mod pool;
mod symbols;
mod types;

use clave_ir::format::{Interface, Parsed, Scope, Split};
use clave_ir::{Declaration, Diagnostic, Span, Symbol};
pub(crate) use describe::{describe, locate};
pub(crate) use module::Module;
use outline::Outline;

use super::damaged;
use crate::draft::Draft;
use crate::syntax::Parse;
use crate::tables::FileTables;

pub(crate) fn split(bytes: &[u8]) -> Split {
    match Outline::of(bytes).and_then(|outline| outline.pieces()) {
        Ok(pieces) => Split { pieces, diagnostics: Vec::new() },
        Err(error) => Split { pieces: Vec::new(), diagnostics: vec![in_file(*error)] },
    }
}

pub(crate) fn tables(interface: &Interface, salt: u64) -> (FileTables, Vec<Diagnostic>) {
    // Then the outline has been refused.
    if interface.pieces.is_empty() {
        return Default::default();
    }
    match module::load(interface, salt) {
        Ok(loaded) => loaded,
        Err(error) => (FileTables::default(), vec![in_file(*error)]),
    }
}

pub(crate) fn read(piece: &[u8], symbol: Symbol, scope: &dyn Scope) -> Parsed {
    let mut draft = Draft::new();
    let outcome = FileTables::of(scope.tables())
        .ok_or_else(|| damaged("its tables are of another format"))
        .and_then(|tables| item(&mut draft, piece, symbol, tables));
    let place = draft.site.span;
    draft.finish(outcome.map_err(|error| Box::new(placed(*error, place))))
}

fn item(draft: &mut Draft, piece: &[u8], symbol: Symbol, tables: &FileTables) -> Parse<()> {
    let module = tables.bitcode.as_deref().ok_or_else(|| damaged("it holds no module"))?;
    let global = module.global_of(symbol).ok_or_else(|| damaged("an item has no record"))?;
    match global.code {
        Some(code) => function::read(draft, piece, global, code, module, tables),
        None => symbols::read(draft, global, module, tables),
    }
}

impl Module {
    /// The header of a function that has code, which is not read for this.
    pub fn header(&self, symbol: Symbol) -> Option<Declaration> {
        let global = self.global_of(symbol).filter(|global| global.code.is_some())?;
        let (operator, _) = symbols::root(global, self).ok()?;
        Some(Declaration { operator, defined: true, decorations: Default::default() })
    }
}

fn in_file(error: Diagnostic) -> Diagnostic {
    placed(error, Span::default())
}

/// `error`, at `place` unless it has one. The checks that text shares give an empty span.
fn placed(mut error: Diagnostic, place: Span) -> Diagnostic {
    match error.labels.first_mut() {
        Some(label) if label.place == Span::default().into() => label.place = place.into(),
        Some(_) => {}
        None => return error.at(place, "here"),
    }
    error
}
