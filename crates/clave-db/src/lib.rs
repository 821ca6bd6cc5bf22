//! Incremental optimization of LLVM IR and MLIR.
//!
//! A [`Database`] holds source files in memory and builds them. After an edit, the next build
//! redoes only what the edit invalidated, and gives the same bytes as a fresh one.
//!
//! ```
//! use clave_db::{Database, Level, Options, standard_pipeline};
//!
//! let module = |answer: u32| {
//!     format!("define i32 @answer() {{\n  %sum = add i32 {answer}, 2\n  ret i32 %sum\n}}\n\
//!              define void @other() {{\n  ret void\n}}\n")
//! };
//! let mut database = Database::new(Options { pipeline: standard_pipeline(Level::O1), ..Options::default() });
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

mod build;
mod cache;
mod database;
mod encoding;
mod inspect;
mod language;
mod options;
mod queries;
mod report;
mod standard;

pub use build::{Activity, Build, Cancelled, Canceller, Output, Progress, Step};
pub use cache::Store;
pub use clave_passes::{Level, Pass, Pipeline};
pub use database::Database;
pub use encoding::Encoding;
pub use inspect::{Detail, Inspected, Snapshot, Source};
pub use language::Language;
pub use options::{Options, Record};
pub use report::{Excerpt, Report};
pub use standard::{standard_dialects, standard_passes, standard_pipeline};
