//! An example of a compiler built on clave: a language of exact fractions, with its own dialect,
//! rules, pass, queries and commands.
//!
//! The language's database builds each function. clave's database optimizes those, lowers them, and
//! writes or runs them. Both keep their results, so an edit to one function redoes one function.
//! `docs/dialects.md` walks through it.
//!
//! ```
//! use clave::Level;
//! use clave_calc::Compiler;
//!
//! let mut compiler = Compiler::new(clave_calc::options(Level::O2));
//! let compiled = compiler.compile("def main() = print 1/2 + 1/3")?;
//! assert!(compiled.build.text().unwrap().contains("i64 5, i64 6"));
//! # Ok::<(), clave_calc::Error>(())
//! ```

pub mod dialect;
mod queries;
mod tokens;
mod translate;

use std::collections::HashSet;

use clave::db::Cancelled;
use clave::ir::{Dialects, Name};
use clave::passes::table;
use clave::{
    Build, Database, Language, Level, ModuleBuilder, Options, Pipeline, PrintOptions, Tool,
};

use crate::queries::Translation;
use crate::tokens::Place;

/// The passes of `level`. They start with the dialect's own folds and rules.
fn pipeline(level: Level) -> Pipeline {
    let mut pipeline = Pipeline::from(level);
    if level > Level::O0 {
        pipeline.passes.insert(0, &table::CANONICALIZE);
    }
    pipeline
}

/// The settings that turn a program into LLVM IR.
pub fn options(level: Level) -> Options {
    Options {
        dialects: Dialects::default().with(&dialect::DIALECT),
        pipeline: pipeline(level),
        emit: Some(Language::Llvm),
        link: true,
        print: PrintOptions { omit_locations: true, ..PrintOptions::default() },
        ..Options::default()
    }
}

/// clave's commands, for files of the dialect.
pub fn tool() -> Tool {
    Tool::new("clave-calc", env!("CARGO_PKG_VERSION"))
        .with_dialect(&dialect::DIALECT)
        .with_pass(&dialect::TRACE)
        .with_levels(pipeline)
}

/// Puts one version of a program after another into a database.
pub struct FrontEnd(Translation);

impl FrontEnd {
    /// For the program that positions call `path`.
    pub fn new(path: &str) -> Self {
        Self(Translation::new(path))
    }

    /// Makes `source` the program in `database`, and says how many functions were translated anew.
    pub fn set(&mut self, database: &mut Database, source: &str) -> Result<usize, Error> {
        let (items, translated) = self.0.translate(source);
        let items = items.map_err(|fault| fault.locate(source))?;
        database.set_source("runtime.mlir", include_str!("runtime.mlir"));
        let names: HashSet<Name> = items.iter().map(|item| item.name).collect();
        let mut module = ModuleBuilder::new(database, "program");
        module.set_text(self.0.path(), source.to_owned());
        module.retain(|name| names.contains(&Name::new(name)));
        for item in items {
            module.set(item);
        }
        Ok(translated)
    }
}

/// Compiles one version of a program after another to text.
pub struct Compiler {
    front_end: FrontEnd,
    back_end: Database,
}

/// What one version of a program gave.
pub struct Compiled {
    /// How many functions were translated anew.
    pub translated: usize,
    /// clave's output, and the work that it did.
    pub build: Build,
}

impl Compiler {
    /// A compiler with these [`options`].
    pub fn new(options: Options) -> Self {
        Self { front_end: FrontEnd::new("program.calc"), back_end: Database::new(options) }
    }

    /// Compiles `source`, and redoes only what differs from the last call.
    pub fn compile(&mut self, source: &str) -> Result<Compiled, Error> {
        let translated = self.front_end.set(&mut self.back_end, source)?;
        Ok(Compiled { translated, build: self.back_end.build()? })
    }
}

/// Why a program was not compiled.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The source has a mistake.
    #[error("{line}:{column}: {message}")]
    Source {
        /// Counted from 1.
        line: usize,
        /// Counted from 1, in characters.
        column: usize,
        /// What is wrong there.
        message: String,
    },
    /// Another thread stopped the build.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// A mistake at a byte offset.
#[derive(Clone, PartialEq, Eq, Debug, salsa::SalsaValue)]
struct Fault {
    offset: usize,
    message: String,
}

impl Fault {
    fn locate(self, source: &str) -> Error {
        let Place { line, column } = Place::START.after(&source[..self.offset]);
        Error::Source { line: line as usize, column: column as usize, message: self.message }
    }
}
