//! LLVM's bitcode.
//!
//! | Module | Job |
//! |---|---|
//! | `stream` | Blocks, records and abbreviations. |
//! | `codes`, `numbers`, `attributes` | What the numbers in records mean, for reading and writing alike. |
//! | `container` | Finds the modules in a file. |

#![allow(dead_code, unused_imports)]

pub(crate) mod attributes;
pub(crate) mod codes;
mod container;
pub(crate) mod numbers;
mod operands;
pub(crate) mod stream;

use clave_ir::Diagnostic;
pub use container::{is_bitcode, symbol_table};

use crate::syntax::code;

/// The error for bytes that no version of LLVM writes.
#[cold]
fn damaged(what: &str) -> Box<Diagnostic> {
    let error = Diagnostic::error(code::BITCODE, format!("this bitcode is damaged: {what}"));
    Box::new(error.help("have the compiler write it again"))
}
