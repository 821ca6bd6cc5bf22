//! Tells clave's outputs from users' files, by an extended attribute.
//!
//! `clave build ir/ -o ir/all.ll` must replace the output of the last build, and never a source of
//! that name. The mark holds the file's size and time, so an output that has been edited since is
//! the user's. A file system with no such attributes leaves every file unmarked, which is the safe
//! side.

use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::XattrFlags;

const NAME: &str = "user.clave.output";

/// Marks a file that has all its contents.
pub(super) fn mark_as_output(file: &File) {
    if let Ok(metadata) = file.metadata() {
        let value = stamp(&metadata);
        let _unsupported = rustix::fs::fsetxattr(file, NAME, value.as_bytes(), XattrFlags::empty());
    }
}

pub(super) fn is_marked_as_output(path: &Path) -> bool {
    let mut value = [0_u8; 64];
    let Ok(length) = rustix::fs::getxattr(path, NAME, &mut value) else { return false };
    let is_unedited = |metadata: Metadata| stamp(&metadata).as_bytes() == &value[..length];
    length == 0 || path.metadata().is_ok_and(is_unedited)
}

fn stamp(metadata: &Metadata) -> String {
    format!("{} {}.{}", metadata.len(), metadata.mtime(), metadata.mtime_nsec())
}
