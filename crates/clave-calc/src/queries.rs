//! The language's own salsa queries.
//!
//! ```text
//! source ─ functions ─┬─ translated (one per function) ─ items
//!                     └─ arity ──┘
//! ```

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use clave::BuiltItem;
use salsa::{Database, DatabaseKeyIndex, Event, EventKind, Setter};

use crate::Fault;
use crate::tokens::{Place, Tokens};
use crate::translate::translate;

#[salsa::input]
struct Source {
    path: String,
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
    line: u32,
    #[tracked]
    #[returns(copy)]
    column: u32,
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
    let mut tokens = Tokens::new(text, Place::START);
    let mut functions = BTreeMap::new();
    while !tokens.peek().is_empty() {
        let start = tokens.offset();
        let Place { line, column } = tokens.place();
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
            line,
            column,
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

/// Lines, and a fault's offset, count from the start of the function, so the result holds on
/// whichever line the function moves to.
#[salsa::tracked]
fn translated<'db>(
    db: &'db dyn Database,
    source: Source,
    function: Function<'db>,
) -> Result<BuiltItem, Fault> {
    let start = Place { line: 1, column: function.column(db) };
    let arity = |name: &str| arity(db, source, name.to_owned());
    translate(function.text(db), source.path(db), start, &arity)
}

fn items(db: &dyn Database, source: Source) -> Result<Vec<BuiltItem>, Fault> {
    let mut items = Vec::new();
    for &function in functions(db, source).as_ref().map_err(Fault::clone)?.values() {
        let in_file =
            |fault: &Fault| Fault { offset: function.start(db) + fault.offset, ..fault.clone() };
        let item = translated(db, source, function).as_ref().map_err(in_file)?;
        items.push(item.clone().moved_down(function.line(db) - 1));
    }
    if arity(db, source, "main".to_owned()) != Some(0) {
        return Err(Fault { offset: 0, message: "a program needs `def main()`".into() });
    }
    Ok(items)
}

#[salsa::db]
#[derive(Clone)]
struct Queries {
    storage: salsa::Storage<Self>,
}

#[salsa::db]
impl Database for Queries {}

/// A source text, and what has been computed from it.
pub(crate) struct Translation {
    queries: Queries,
    source: Source,
    executed: Arc<Mutex<Vec<DatabaseKeyIndex>>>,
}

impl Translation {
    pub fn new(path: &str) -> Self {
        let executed = Arc::<Mutex<Vec<_>>>::default();
        let log = Arc::clone(&executed);
        let listener = move |event: Event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap_or_else(PoisonError::into_inner).push(database_key);
            }
        };
        let queries = Queries { storage: salsa::Storage::new(Some(Box::new(listener))) };
        Self { source: Source::new(&queries, path.to_owned(), String::new()), queries, executed }
    }

    /// What positions call the source.
    pub fn path(&self) -> &str {
        self.source.path(&self.queries)
    }

    /// The functions of `text`, and how many had to be translated for it.
    pub fn translate(&mut self, text: &str) -> (Result<Vec<BuiltItem>, Fault>, usize) {
        if self.source.text(&self.queries) != text {
            self.source.set_text(&mut self.queries).to(text.to_owned());
        }
        let items = items(&self.queries, self.source);
        let executed =
            std::mem::take(&mut *self.executed.lock().unwrap_or_else(PoisonError::into_inner));
        let names =
            executed.iter().map(|key| self.queries.ingredient_debug_name(key.ingredient_index()));
        (items, names.filter(|name| name == "translated").count())
    }
}
