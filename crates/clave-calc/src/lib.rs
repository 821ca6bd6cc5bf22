//! An example of a compiler built on clave: a language of exact fractions, with its own dialect,
//! pass and queries.
//!
//! The language's database turns each function into MLIR text. clave's database optimizes that and
//! lowers it to LLVM IR. Both keep their results, so an edit to one function redoes one function.
//! `docs/dialects.md` is the guide.
//!
//! ```
//! use clave_calc::Compiler;
//! use clave_db::Level;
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

use clave_db::{Build, Cancelled, Database, Language, Level, Options, Pipeline};
use clave_ir::Dialects;
use clave_passes::table;

use crate::queries::FrontEnd;

/// The settings that turn the dialect into LLVM IR.
pub fn options(level: Level) -> Options {
    let mut pipeline = Pipeline::from(level);
    if level > Level::O0 {
        pipeline.passes.insert(0, &table::CANONICALIZE);
    }
    let dialects = Dialects::default().with(&dialect::DIALECT);
    Options { dialects, pipeline, emit: Some(Language::Llvm), ..Options::default() }
}

/// Compiles one version of a program after another.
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
        Self { front_end: FrontEnd::new(), back_end: Database::new(options) }
    }

    /// Compiles `source`, and redoes only what differs from the last call.
    pub fn compile(&mut self, source: &str) -> Result<Compiled, Error> {
        let (module, translated) = self.front_end.translate(source);
        self.back_end.set_source("program.mlir", module.map_err(|fault| fault.locate(source))?);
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
        let before = source[..self.offset].trim_start_matches('\u{feff}');
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        Error::Source { line: before.matches('\n').count() + 1, column, message: self.message }
    }
}
