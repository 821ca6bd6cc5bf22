//! Machine code, as a query per item.
//!
//! ```text
//! outputs of the last stage ─ compiled ─┬─────────┬─ program
//!                                       └─ lines ─┘
//! ```
//!
//! `compiled` reads no source map, so a moved line reruns only `lines`.

mod division;
mod positions;
mod program;

use bytes::Bytes;
use clave_ir::machine::{CodeContext, MachineCode, Unsupported};
use clave_ir::{
    Body, Declaration, Declarations, Diagnostic, Linkage, MadeItem, Name, Opcode, Symbol,
};
use rustc_hash::FxHashSet;

pub(crate) use self::division::Division;
pub use self::division::Fallback;
pub(crate) use self::positions::lines;
pub(crate) use self::program::link_program;
pub use self::program::{Machined, Refusal};
use super::printing::{check_lowered, final_view};
use super::written;
use crate::Step;
use crate::link::Module;
use crate::optimize::{Db, Surroundings, Version};

/// One item as the code generator has left it.
pub(crate) struct Outcome {
    pub declaration: Declaration,
    /// There is no code for what is defined elsewhere.
    pub code: Result<Option<MachineCode>, Unsupported>,
}

/// What a version is compiled to.
pub(crate) struct CompiledItem {
    pub own: Outcome,
    /// The same for each item that the last stage has made for it.
    pub made: Vec<Outcome>,
}

impl CompiledItem {
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        std::iter::once(&self.own).chain(&self.made)
    }
}

/// The places of an error are parts of the version's body.
#[salsa::tracked(no_eq)]
pub(crate) fn compiled<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
) -> Result<CompiledItem, Diagnostic> {
    let Some(generator) = &db.options().code_generator else {
        return Err(Diagnostic::error("clave::input", "the database has no code generator"));
    };
    let body = version.body(db);
    check_lowered(db, version, body)?;
    let context = Context { db, version, view: final_view(db, version) };
    let compile = |symbol, body: &Body| {
        let declaration = Declaration::of(body);
        if !declaration.defined
            || is_dissolved(&declaration)
            || declaration.linkage() == Linkage::AvailableExternally
        {
            return Outcome { declaration, code: Ok(None) };
        }
        Outcome { declaration, code: generator.compile(symbol, body, &context).map(Some) }
    };
    Ok(CompiledItem {
        own: compile(version.symbol(db), body),
        made: made_items(db, version).iter().map(|item| compile(item.symbol, &item.body)).collect(),
    })
}

/// Whether lowering has left nothing of an item, as of a nested module or of module flags.
fn is_dissolved(header: &Declaration) -> bool {
    header.operator.opcode == Opcode::Module
}

/// The keys of all the code that `module` has now.
pub(crate) fn code_keys(db: &dyn Db, module: Module) -> FxHashSet<u128> {
    let items =
        written(db, module).all.iter().filter_map(|&version| compiled(db, version).as_ref().ok());
    let outcomes = items.flat_map(CompiledItem::outcomes);
    outcomes.filter_map(|outcome| outcome.code.as_ref().ok()?.as_ref()?.key).collect()
}

/// The items that no later stage has given a version of their own.
fn made_items<'db>(db: &'db dyn Db, version: Version<'db>) -> &'db [MadeItem] {
    if version.stage(db).is_last(db) && version.input(db).is_some() {
        last_made(db, version)
    } else {
        &[]
    }
}

/// It stays equal when only the trace of an edit changes.
#[salsa::tracked]
fn last_made<'db>(db: &'db dyn Db, version: Version<'db>) -> Vec<MadeItem> {
    version.edited(db).map(|edited| edited.made.clone()).unwrap_or_default()
}

struct Context<'db> {
    db: &'db dyn Db,
    version: Version<'db>,
    view: Surroundings<'db>,
}

impl CodeContext for Context<'_> {
    fn declarations(&self) -> &dyn Declarations {
        &self.view
    }

    fn labels(&self, function: Symbol) -> Vec<Name> {
        let db = self.db;
        let owner = written(db, self.version.stage(db).module(db)).find(function);
        owner.map(|owner| owner.body(db).labels()).unwrap_or_default()
    }

    fn load(&self, key: u128) -> Option<Bytes> {
        self.db.load_code(self.version.stage(self.db).module(self.db), key)
    }

    fn store(&self, key: u128, bytes: Vec<u8>) {
        let Self { db, version, .. } = *self;
        db.note(Step::Compile, version.file(db), version.symbol(db));
        db.store_code(version.stage(db).module(db), key, bytes.into());
    }
}
