//! Finds the LLVMs that the user has, and the programs that come with them.

use std::ffi::OsString;
use std::iter::once_with;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::process::run;

/// The versions that are looked for by name, as in `llc-22`.
const VERSIONS: RangeInclusive<u32> = 22..=30;

/// Where to look for LLVM. It is a value so that a daemon finds what its client would.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Toolchain {
    /// The `llc` that the user has named. No other code generator is used then.
    pub llc: Option<PathBuf>,
    /// The `bin` folder of the front end, such as clang's or that of Rust's sysroot. Its LLVM comes
    /// first.
    pub front_end: Option<PathBuf>,
    /// The folders to search, as in `PATH`.
    pub search_path: OsString,
    /// The working folder, from which assembly includes files.
    pub directory: PathBuf,
}

impl Toolchain {
    /// The one that the `PATH` and the working folder of this process give.
    pub fn of_process() -> Self {
        Self {
            llc: None,
            front_end: None,
            search_path: std::env::var_os("PATH").unwrap_or_default(),
            directory: std::env::current_dir().unwrap_or_else(|_| ".".into()),
        }
    }

    /// The programs on the search path that are called `name`, first those with a version.
    pub fn installed(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let find = |name| which::which_in_all(name, Some(&self.search_path), &self.directory).ok();
        spellings(name).filter_map(find).flatten()
    }

    /// The `bin` folder of each LLVM, the preferred one first. Later ones cost more to find.
    pub(crate) fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.llc.iter().filter_map(|llc| which::which(llc).ok());
        let on_path = ["llc", "clang"].into_iter().flat_map(|name| self.installed(name));
        let mut seen = Vec::new();
        named
            .filter_map(real_folder)
            .chain(self.front_end.clone())
            .chain(on_path.filter_map(real_folder))
            .chain(once_with(|| self.rust_folder()).flatten())
            .filter(move |folder| {
                let is_new = !seen.contains(folder);
                seen.push(folder.clone());
                is_new
            })
    }

    /// One of LLVM's programs: beside the preferred LLVM, or else on the search path.
    pub(crate) fn program(&self, name: &str) -> Option<PathBuf> {
        let beside = self.folders().next().and_then(|folder| program_in(&folder, name));
        beside.or_else(|| self.installed(name).next())
    }

    fn rust_folder(&self) -> Option<PathBuf> {
        let mut rustc = Command::new(self.installed("rustc").next()?);
        rustc.args(["--print", "sysroot"]).current_dir(&self.directory);
        let sysroot = String::from_utf8(run(&mut rustc, &[]).ok()?.output).ok()?;
        Some(Path::new(sysroot.trim_end()).join("bin"))
    }
}

fn spellings(name: &str) -> impl Iterator<Item = String> {
    VERSIONS.map(move |version| format!("{name}-{version}")).chain([name.to_owned()])
}

fn real_folder(program: PathBuf) -> Option<PathBuf> {
    Some(program.canonicalize().ok()?.parent()?.to_owned())
}

/// The program `name` in the `bin` folder of an LLVM.
pub(crate) fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    spellings(name).find_map(|name| which::which(folder.join(name)).ok())
}

/// The `rust-lld` that belongs to the `bin` folder of Rust's sysroot.
pub(crate) fn rust_lld_beside(folder: &Path) -> Option<PathBuf> {
    let targets = folder.join("../lib/rustlib").read_dir().ok()?.flatten();
    targets.map(|target| target.path().join("bin/rust-lld")).find(|path| path.is_file())
}

/// LLVM's shared libraries that belong to a `bin` folder, each with its major version, oldest
/// first.
pub(crate) fn libraries_beside(folder: &Path) -> Vec<(u32, PathBuf)> {
    let mut libraries = Vec::from_iter(debian_library(folder));
    for entries in ["../lib64", "../lib"].map(|name| folder.join(name).read_dir()) {
        for entry in entries.into_iter().flatten().flatten() {
            let Some(version) = entry.file_name().to_str().and_then(library_version) else {
                continue;
            };
            libraries.extend(entry.path().canonicalize().ok().map(|path| (version, path)));
        }
    }
    libraries.sort();
    libraries.dedup();
    libraries
}

/// The library for `/usr/lib/llvm-22/bin`, which Debian and Ubuntu keep among the system's.
fn debian_library(folder: &Path) -> Option<(u32, PathBuf)> {
    let prefix = folder.parent()?;
    let version = prefix.file_name()?.to_str()?.strip_prefix("llvm-")?.parse().ok()?;
    let library = format!("{}-linux-gnu/libLLVM-{version}.so", std::env::consts::ARCH);
    Some((version, prefix.with_file_name(library).canonicalize().ok()?))
}

/// The 22 of `libLLVM.so.22.1` or `libLLVM-22.dylib`.
fn library_version(name: &str) -> Option<u32> {
    if let Some(version) = name.strip_prefix("libLLVM.so.") {
        return version.split_once('.')?.0.parse().ok();
    }
    name.strip_prefix("libLLVM-")?.strip_suffix(".dylib")?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_found_beside_its_programs_or_where_debian_keeps_it() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let own = root.join("own/lib/libLLVM.so.23.1");
        let debian = root.join(format!("{}-linux-gnu/libLLVM-22.so", std::env::consts::ARCH));
        for library in [&own, &debian] {
            std::fs::create_dir_all(library.parent().unwrap()).unwrap();
            std::fs::write(library, "").unwrap();
        }
        let beside = |prefix: &str| {
            let folder = root.join(prefix).join("bin");
            std::fs::create_dir_all(&folder).unwrap();
            libraries_beside(&folder)
        };
        assert_eq!(beside("own"), [(23, own)]);
        assert_eq!(beside("llvm-22"), [(22, debian)]);
        assert_eq!(beside("llvm-21"), []);
    }
}
