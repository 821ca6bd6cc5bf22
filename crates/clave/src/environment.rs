//! What the process learns from its surroundings.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use camino::Utf8PathBuf;
use clave_ir::Diagnostic;

use crate::files::wrong_call;

/// The value of an environment variable. An empty one counts as not set.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// What an option says, or else the environment variable that stands for it.
pub fn setting<T: Clone + std::str::FromStr>(
    option: &Option<T>,
    name: &str,
) -> Result<Option<T>, Diagnostic> {
    if option.is_some() {
        return Ok(option.clone());
    }
    let Some(value) = variable(name) else { return Ok(None) };
    match value.to_str().map(str::parse) {
        Some(Ok(parsed)) => Ok(Some(parsed)),
        _ => Err(wrong_call(
            format!("`{}` is not a valid value for {name}", value.display()),
            "correct the variable, or unset it",
        )),
    }
}

/// Reads a path from the command line. An empty one is most likely a variable that was not set.
pub fn path(text: &str) -> Result<Utf8PathBuf, &'static str> {
    if text.is_empty() { Err("a path cannot be empty") } else { Ok(text.into()) }
}

/// A path that starts this very program, even after another has been installed in its place.
pub fn own_executable() -> Option<PathBuf> {
    let running = Path::new("/proc/self/exe");
    if running.exists() { Some(running.to_owned()) } else { std::env::current_exe().ok() }
}

/// Text that changes whenever the running program is built or installed anew.
pub fn executable_stamp() -> String {
    let describe = || {
        let path = std::env::current_exe()?;
        let metadata = path.metadata()?;
        std::io::Result::Ok(format!("{path:?} {} {:?}", metadata.len(), metadata.modified()?))
    };
    // A program that cannot find itself shares nothing with any other.
    describe().unwrap_or_else(|_| format!("{:?}", std::time::SystemTime::now()))
}
