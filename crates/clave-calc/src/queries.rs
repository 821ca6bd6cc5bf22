//! The language's own salsa queries.
//!
//! ```text
//! source ─ functions ─┬─ translated (one per function) ─ module
//!                     └─ arity ──┘
//! ```

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use salsa::{Database, DatabaseKeyIndex, Event, EventKind, Setter};

use crate::Fault;
use crate::tokens::Tokens;
use crate::translate::translate;

#[salsa::input]
struct Source {
    text: String,
}

/// A function is identified by its name. A query depends only on those of the other fields that it
/// reads.
#[salsa::tracked]
struct Function<'db> {
    name: String,
    #[tracked]
    text: String,
    #[tracked]
    #[returns(copy)]
    start: usize,
    #[tracked]
    #[returns(copy)]
    parameter_count: usize,
}

/// Splits the source before each `def`.
#[salsa::tracked]
fn functions<'db>(
    db: &'db dyn Database,
    source: Source,
) -> Result<BTreeMap<String, Function<'db>>, Fault> {
    let text = source.text(db);
    let mut tokens = Tokens::new(text);
    let mut functions = BTreeMap::new();
    while !tokens.peek().is_empty() {
        let start = tokens.offset();
        let (name, parameters) = tokens.header()?;
        let mut end = tokens.offset();
        while !matches!(tokens.peek(), "" | "def") {
            end = tokens.offset() + tokens.take().len();
        }
        let function = Function::new(
            db,
            name.to_owned(),
            text[start..end].to_owned(),
            start,
            parameters.len(),
        );
        if functions.insert(name.to_owned(), function).is_some() {
            return Err(Fault {
                offset: start,
                message: format!("there is already a function `{name}`"),
            });
        }
    }
    Ok(functions)
}

/// All that a caller knows of its callee, so that no other change translates the caller again.
#[salsa::tracked(returns(copy))]
fn arity(db: &dyn Database, source: Source, name: String) -> Option<usize> {
    Some(functions(db, source).as_ref().ok()?.get(&name)?.parameter_count(db))
}

/// A fault's offset counts from the start of the function, so the result holds wherever the
/// function moves.
#[salsa::tracked]
fn translated<'db>(
    db: &'db dyn Database,
    source: Source,
    function: Function<'db>,
) -> Result<String, Fault> {
    translate(function.text(db), &|name| arity(db, source, name.to_owned()))
}

#[salsa::tracked]
fn module(db: &dyn Database, source: Source) -> Result<String, Fault> {
    let mut module = String::new();
    for &function in functions(db, source).as_ref().map_err(Fault::clone)?.values() {
        let in_file =
            |fault: &Fault| Fault { offset: function.start(db) + fault.offset, ..fault.clone() };
        module += translated(db, source, function).as_ref().map_err(in_file)?;
    }
    if arity(db, source, "main".to_owned()) != Some(0) {
        return Err(Fault { offset: 0, message: "a program needs `def main()`".into() });
    }
    Ok(module + include_str!("runtime.mlir"))
}

#[salsa::db]
#[derive(Clone)]
struct Queries {
    storage: salsa::Storage<Self>,
}

#[salsa::db]
impl Database for Queries {}

/// A source text, and what has been computed from it.
pub(crate) struct FrontEnd {
    queries: Queries,
    source: Source,
    executed: Arc<Mutex<Vec<DatabaseKeyIndex>>>,
}

impl FrontEnd {
    pub fn new() -> Self {
        let executed = Arc::<Mutex<Vec<_>>>::default();
        let log = Arc::clone(&executed);
        let listener = move |event: Event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap_or_else(PoisonError::into_inner).push(database_key);
            }
        };
        let queries = Queries { storage: salsa::Storage::new(Some(Box::new(listener))) };
        Self { source: Source::new(&queries, String::new()), queries, executed }
    }

    /// The MLIR module for `text`, and how many functions had to be translated for it.
    pub fn translate(&mut self, text: &str) -> (Result<String, Fault>, usize) {
        if self.source.text(&self.queries) != text {
            self.source.set_text(&mut self.queries).to(text.to_owned());
        }
        let module = module(&self.queries, self.source).clone();
        let executed =
            std::mem::take(&mut *self.executed.lock().unwrap_or_else(PoisonError::into_inner));
        let names =
            executed.iter().map(|key| self.queries.ingredient_debug_name(key.ingredient_index()));
        (module, names.filter(|name| name == "translated").count())
    }
}
