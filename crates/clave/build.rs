//! Gives this build of clave an identity, which keeps its disk cache apart from that of other
//! builds, and gives the C++ compiler the name that cargo cannot.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=CLAVE_BUILD={:016x}", identity());
    link_cxx_name();
}

fn identity() -> u64 {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    // A packaged crate has its version to go by. In a checkout, the sources of all crates count.
    if Path::new("../clave-ir").is_dir() {
        for entry in walkdir::WalkDir::new("..").sort_by_file_name().into_iter().flatten() {
            if entry.path().components().any(|part| part.as_os_str() == "src") {
                println!("cargo::rerun-if-changed={}", entry.path().display());
                std::fs::read(entry.path()).ok().hash(&mut hasher);
            }
        }
    }
    hasher.finish()
}

/// The name of a binary is that of a crate, and so cannot have a `+`. Where the binaries will be,
/// three folders above this script's own, a link leads from `clave-c++` to `clave-cxx`.
fn link_cxx_name() {
    let own_folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    if let Some(scripts) = own_folder.ancestors().nth(2)
        && scripts.ends_with("build")
    {
        // It is there already after the first build.
        _ = std::os::unix::fs::symlink("clave-cxx", scripts.with_file_name("clave-c++"));
    }
}
