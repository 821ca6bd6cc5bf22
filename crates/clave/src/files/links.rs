//! Where a path leads, whether or not anything is there yet.

use std::os::fd::RawFd;
use std::path::{Path, PathBuf};

/// How many links a path may pass through. It is the limit of Linux.
pub const MOST_LINKS: usize = 40;

/// `path` without links, whether or not its last components exist.
pub fn real_path(path: &Path) -> PathBuf {
    let mut links = 0;
    follow(path, &mut links)
}

fn follow(path: &Path, links: &mut usize) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    let Some(name) = path.file_name() else { return path.to_owned() };
    let folder = follow(folder_of(path), links);
    match folder.join(name).read_link() {
        Ok(target) if *links < MOST_LINKS => {
            *links += 1;
            follow(&folder.join(target), links)
        }
        _ => folder.join(name),
    }
}

/// The open file of this process that `path` names, as `/dev/stdout` and `/dev/fd/3` do.
pub fn open_descriptor(path: &Path) -> Option<RawFd> {
    let descriptors = Path::new("/dev/fd").canonicalize().ok()?;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let folder = folder_of(&path).canonicalize().ok()?;
        if folder == descriptors && path.exists() {
            return path.file_name()?.to_str()?.parse().ok();
        }
        path = folder.join(path.read_link().ok()?);
    }
    None
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}
