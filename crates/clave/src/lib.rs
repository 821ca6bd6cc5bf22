//! clave as a library: all that the author of a language needs, and the commands.
//!
//! A [`FunctionBuilder`] makes code, a [`ModuleBuilder`] sets it in a [`Database`], and a [`Jit`]
//! runs it. `docs/guide.md` is the guide.
//!
//! A [`Tool`] is a set of dialects and passes. [`Tool::main`] gives a program all the commands for
//! that set:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     clave::Tool::new("my-opt", "1.0.0").main()
//! }
//! ```

mod arguments;
mod cache;
mod cargo;
mod cc;
mod commands;
mod environment;
mod files;
mod format;
mod interrupt;
mod level;
mod lsp;
mod messages;
mod native;
mod opt;
mod program;
mod project;
mod run;
mod service;
mod show;
mod tool;
mod watch;

pub use clave_builder::{
    Block, BuiltItem, Function, FunctionBuilder, Global, ModuleBuilder, Value, Variable, constants,
    named_struct,
};
pub use clave_db::{Build, Database, Encoding, Language, Level, Options, Pipeline, Report};
pub use clave_ir::format::PrintOptions;
pub use clave_ir::{Constant, Opcode, Operator, Predicate, Type};
pub use clave_native::{Binding, CodeGenerator, Jit, JitError, ObjectCompiler};
use commands::Status;
pub use tool::Tool;
pub use {clave_db as db, clave_ir as ir, clave_mlir as mlir, clave_passes as passes};

/// Shows `reports` on standard error as the commands do, each with its part of the source.
pub fn print_reports(reports: &[Report]) {
    messages::Messages::new(arguments::MessageFormat::Human).reports(reports);
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide.md")]
struct Guide;
