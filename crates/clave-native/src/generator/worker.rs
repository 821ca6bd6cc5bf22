//! The process that holds LLVM's library. A fatal error in LLVM ends this process, and not clave.
//!
//! Its standard input is a socket. It gets a [`Setup`] and says whether the library has loaded.
//! Then it answers each [`Order`] and unit with an [`Outcome`] and the code, until the socket
//! closes. LLVM's messages go to standard error.

use std::ffi::OsString;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::library::Library;
use crate::{Form, wire};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Setup {
    pub library: PathBuf,
    pub flags: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub level: u8,
    pub form: Form,
    pub passes: String,
    pub directory: OsString,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Outcome {
    Compiled,
    /// LLVM has said why.
    Failed,
    /// This library lacks the target, or something else that the unit needs.
    Unsuitable(String),
}

/// Compiles units for the process that has started this one with a
/// [`WorkerCommand`](crate::WorkerCommand), until that has no more need of it.
pub fn serve_as_worker() -> io::Result<()> {
    let stream = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (setup, _) = wire::receive::<Setup>(&stream)?;
    let library = Library::load(&setup.library, &setup.flags);
    wire::tell(&stream, &library.as_ref().map(drop))?;
    let Ok(library) = library else { return Ok(()) };
    while let Ok((order, units)) = wire::receive::<Order>(&stream) {
        std::env::set_current_dir(&order.directory).or_else(|_| std::env::set_current_dir("/"))?;
        let compiled = library.compile(&order, units.first().map_or(&[], |unit| unit));
        // It may wait for long, and must not keep a file system busy.
        std::env::set_current_dir("/")?;
        match compiled {
            Ok(code) => wire::send(&stream, &Outcome::Compiled, &[code])?,
            Err(outcome) => wire::tell(&stream, &outcome)?,
        }
    }
    Ok(())
}
