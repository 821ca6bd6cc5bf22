//! A source of a database that holds built items.

use bytes::Bytes;
use camino::{Utf8Path, Utf8PathBuf};
use clave_db::{BuiltItem, Database};
use clave_ir::Name;

/// Edits one source of a [`Database`]. It keeps nothing itself, so make one whenever it is needed.
///
/// The source links with files like any other. Its items are written in the order of their names,
/// and may be set in any order.
pub struct ModuleBuilder<'a> {
    database: &'a mut Database,
    path: Utf8PathBuf,
}

impl<'a> ModuleBuilder<'a> {
    /// For the source at `path`, which need not name a file.
    pub fn new(database: &'a mut Database, path: impl AsRef<Utf8Path>) -> Self {
        Self { database, path: path.as_ref().to_owned() }
    }

    /// Adds an item, or replaces the one of its name: a [`FunctionBuilder`](crate::FunctionBuilder)
    /// defines a function, a [`Function`](crate::Function) declares one, and a
    /// [`Global`](crate::Global) is a variable.
    pub fn set(&mut self, item: impl Into<BuiltItem>) -> &mut Self {
        self.database.set_item(&self.path, item.into());
        self
    }

    /// Removes the item `name`, and says whether there was one.
    pub fn remove(&mut self, name: &str) -> bool {
        self.database.remove_item(&self.path, Name::new(name))
    }

    /// Removes the items whose names `keep` refuses.
    pub fn retain(&mut self, mut keep: impl FnMut(&str) -> bool) -> &mut Self {
        for name in self.database.item_names(&self.path) {
            if !keep(&name.text()) {
                self.database.remove_item(&self.path, name);
            }
        }
        self
    }

    /// Lets reports quote the `file` that positions name. Without its text they have only the line
    /// and the column.
    pub fn set_text(&mut self, file: &str, text: impl Into<Bytes>) -> &mut Self {
        self.database.set_original(&self.path, Name::new(file), text.into());
        self
    }
}
