//! Incremental optimization of LLVM IR and MLIR.
//!
//! A [`Database`] holds source files in memory and builds them. After an edit, the next build
//! redoes only what the edit invalidated, and gives the same bytes as a fresh one.
//!
//! ```
//! use clave_db::{Database, Level, Options};
//!
//! let module = |answer: u32| {
//!     format!("define i32 @answer() {{\n  %sum = add i32 {answer}, 2\n  ret i32 %sum\n}}\n\
//!              define void @other() {{\n  ret void\n}}\n")
//! };
//! let mut database = Database::new(Options { pipeline: Level::O1.into(), ..Options::default() });
//!
//! database.set_source("example.ll", module(40));
//! let build = database.build()?;
//! assert!(build.text().unwrap().contains("ret i32 42"));
//! assert_eq!(build.optimized(), ["answer", "other"]);
//!
//! database.set_source("example.ll", module(5));
//! let build = database.build()?;
//! assert!(build.text().unwrap().contains("ret i32 7"));
//! assert_eq!(build.optimized(), ["answer"]);
//! # Ok::<(), clave_db::Cancelled>(())
//! ```
//!
//! # Layout
//!
//! The queries are in five folders, each of which uses only those before it: `read`, `link`,
//! `optimize`, `emit` and `cache`. `build` asks for them in phases, on all threads.

mod answers;
mod build;
mod built;
mod cache;
mod database;
mod demangling;
mod editing;
mod emit;
mod encoding;
mod inputs;
mod inspect;
mod language;
mod link;
mod optimize;
mod options;
mod original;
mod patch;
mod progress;
mod read;
mod report;
mod request;
mod snapshot;

pub use build::{Activity, Build, Output};
pub use clave_dialects::named_passes;
pub use clave_passes::{Level, Pass, Pipeline, Reach};
pub use database::Database;
pub use demangling::{demangled, demangled_in_full};
pub use editing::ReadItem;
pub use emit::machine::{Fallback, Machined, Refusal};
pub use encoding::{Encoding, identify};
pub use inspect::{Detail, Inspected, Moment, Source};
pub use language::Language;
pub use options::{Boundary, ModuleOptions, Options, Record, Store};
pub use patch::Delivery;
pub use progress::Progress;
pub use read::BuiltItem;
pub use report::{Excerpt, Report};
pub use request::{Cancelled, Canceller, Step};
pub use snapshot::Snapshot;

/// The passes of `level`. It is the same as `Pipeline::from(level)`.
pub fn standard_pipeline(level: Level) -> Pipeline {
    level.into()
}
