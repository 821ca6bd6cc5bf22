//! clave's commands: arguments, files, watching and messages.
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

use commands::Status;
pub use tool::Tool;
