//! Writes outputs so that a reader sees the old contents or the new, and never a part.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::SystemTime;

use bytes::Bytes;
use camino::Utf8Path;
use clave_ir::Diagnostic;
#[cfg(target_os = "linux")]
use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::failure;
use super::links::{open_descriptor, real_path};
use super::mark::mark_as_output;
use crate::interrupt;

/// What was written to a file, and how the file looked then.
pub struct Written {
    bytes: Bytes,
    stamp: Option<(u64, SystemTime)>,
}

impl Written {
    /// What `path` holds now, if it is a plain file.
    pub fn found_at(path: &Utf8Path) -> Option<Self> {
        Some(Self { stamp: Some(stamp(path)?), bytes: fs::read(path).ok()?.into() })
    }

    /// Whether nothing else has touched the file since.
    pub fn is_intact(&self, path: &Utf8Path) -> bool {
        self.stamp.is_some() && self.stamp == stamp(path)
    }

    /// Whether the file holds `bytes`.
    pub fn holds(&self, path: &Utf8Path, bytes: &Bytes) -> bool {
        (std::ptr::eq(&*self.bytes, &**bytes) || self.bytes == bytes) && self.is_intact(path)
    }
}

fn stamp(path: &Utf8Path) -> Option<(u64, SystemTime)> {
    let metadata = path.metadata().ok().filter(Metadata::is_file)?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// Replaces the file at `path`, or the one that it links to. A device, a pipe or a file that this
/// process has open is written in place.
pub fn write_file(path: &Utf8Path, bytes: &Bytes, is_program: bool) -> Result<Written, Diagnostic> {
    let outcome = match (open_descriptor(path.as_ref()), path.metadata()) {
        (Some(descriptor), _) => write_descriptor(descriptor, bytes),
        (None, Ok(metadata)) if !metadata.is_file() => fs::write(path, bytes),
        (None, Err(cause)) if path.is_symlink() && cause.kind() != io::ErrorKind::NotFound => {
            Err(cause)
        }
        (None, existing) => replace(&real_path(path.as_ref()), bytes, existing.ok(), is_program),
    };
    outcome.map_err(|cause| failure("write", path, &cause))?;
    Ok(Written { bytes: bytes.clone(), stamp: stamp(path) })
}

/// Opening the file anew would lose the position, which the processes that share it go on from.
#[expect(unsafe_code, reason = "the descriptor is inherited, so nothing in this process owns it")]
fn write_descriptor(descriptor: RawFd, bytes: &[u8]) -> io::Result<()> {
    // SAFETY: the descriptor has just been seen to be open, and is only duplicated.
    let borrowed = unsafe { BorrowedFd::borrow_raw(descriptor) };
    fs::File::from(borrowed.try_clone_to_owned()?).write_all(bytes)
}

fn replace(
    path: &Path,
    bytes: &[u8],
    existing: Option<Metadata>,
    is_program: bool,
) -> io::Result<()> {
    let _uninterrupted = interrupt::postpone();
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut options = fs::File::options();
    options.mode(if is_program { 0o777 } else { 0o666 });
    let mut temporary = tempfile::Builder::new()
        .prefix(".clave")
        .make_in(folder, |path| options.write(true).create_new(true).open(path))?;
    temporary.as_file_mut().write_all(bytes)?;
    mark_as_output(temporary.as_file());
    if !is_program && let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    // ext4 starts writing a file to the disk when it is renamed over another, which takes longer
    // than all the rest of a rebuild. Exchanging the two is as atomic, and the old one then goes
    // with the temporary name.
    #[cfg(target_os = "linux")]
    if renameat_with(CWD, temporary.path(), CWD, path, RenameFlags::EXCHANGE).is_ok() {
        return Ok(());
    }
    temporary.persist(path)?;
    Ok(())
}

/// Writes to standard output. A reader that has gone away, as `head` does, is no error.
pub fn write_standard_output(bytes: &[u8]) -> Result<(), Diagnostic> {
    let mut output = io::stdout().lock();
    match output.write_all(bytes).and_then(|()| output.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(failure("write", "<stdout>".into(), &cause))
        }
        _ => Ok(()),
    }
}
