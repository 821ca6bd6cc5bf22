//! Everything that touches the disk: finding and reading inputs, and placing outputs.

mod destination;
mod inputs;
mod links;
mod mark;
mod writing;

use std::io;

use camino::Utf8Path;
use clave_ir::Diagnostic;
pub use destination::Destination;
pub use inputs::{Input, Inputs, STANDARD_INPUT};
pub use links::{MOST_LINKS, real_path};
pub use writing::{Written, write_file, write_standard_output};

/// The error for a file that could not be read or written.
fn failure(action: &str, path: &Utf8Path, cause: &io::Error) -> Diagnostic {
    Diagnostic::error("clave::file", format!("cannot {action} `{path}`: {cause}"))
}

pub fn wrong_call(message: impl Into<String>, help: &str) -> Diagnostic {
    Diagnostic::error("clave::usage", message).help(help)
}
