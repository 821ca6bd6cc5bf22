//! The archiver that suits the clang in use.
//!
//! CMake takes the `clave-` of `clave-cc` for the prefix of a tool chain, and for link-time
//! optimization it insists on an `llvm-ar` and an `llvm-ranlib` with that prefix. An older LLVM's
//! would refuse the bitcode.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use crate::messages::say;

/// Becomes the program `name` beside clang, or else the system's, without the `llvm-`. clave's
/// links need no index, so that will do.
pub fn become_archiver(name: &str, arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let clang = super::find_clang().and_then(|clang| clang.canonicalize().ok());
    let beside = clang.map(|clang| clang.with_file_name(name)).filter(|path| path.is_file());
    let program = beside.unwrap_or_else(|| name.trim_start_matches("llvm-").into());
    let cause = Command::new(&program).args(arguments).exec();
    say(&format!("clave-{name}: error: cannot run `{}`: {cause}\n", program.display()));
    ExitCode::FAILURE
}
