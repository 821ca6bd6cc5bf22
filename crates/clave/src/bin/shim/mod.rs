//! Hands a command line to the `clave` that is installed beside this program. The program is then a
//! few kilobytes of its own, and not another copy of the optimizer.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

/// Becomes `clave COMMAND ARGUMENTS...`. It returns only if that fails.
pub fn become_clave(command: &str) -> ExitCode {
    let own = std::env::current_exe().and_then(|path| path.canonicalize());
    let clave = own.map_or_else(|_| "clave".into(), |path| path.with_file_name("clave"));
    let cause = Command::new(&clave).arg(command).args(std::env::args_os().skip(1)).exec();
    eprintln!("cannot run `{}`, which must stay beside this program: {cause}", clave.display());
    ExitCode::FAILURE
}
