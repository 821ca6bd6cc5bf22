//! Tells clave's outputs from users' files, by an extended attribute.
//!
//! `clave build ir/ -o ir/all.ll` must replace the output of the last build, and never a source of
//! that name. A file system with no such attributes leaves every file unmarked, which is the safe
//! side.

use std::fs::File;
use std::path::Path;

#[cfg(target_os = "linux")]
const NAME: &str = "user.clave.output";

pub(super) fn mark_as_output(file: &File) {
    #[cfg(target_os = "linux")]
    let _unsupported = rustix::fs::fsetxattr(file, NAME, &[], rustix::fs::XattrFlags::empty());
}

pub(super) fn is_marked_as_output(path: &Path) -> bool {
    #[cfg(target_os = "linux")]
    return rustix::fs::getxattr(path, NAME, &mut [0_u8; 0]).is_ok();
    #[cfg(not(target_os = "linux"))]
    false
}
