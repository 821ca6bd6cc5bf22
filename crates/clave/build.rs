//! Gives this build of clave an identity, which keeps its disk cache apart from that of other
//! builds.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

fn main() {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    // A packaged crate has its version to go by. In a checkout, the sources of all crates count.
    if Path::new("../clave-ir").is_dir() {
        let crates = walkdir::WalkDir::new("..").sort_by_file_name().into_iter().flatten();
        for entry in
            crates.filter(|entry| entry.path().components().any(|part| part.as_os_str() == "src"))
        {
            println!("cargo::rerun-if-changed={}", entry.path().display());
            std::fs::read(entry.path()).ok().hash(&mut hasher);
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=CLAVE_BUILD={:016x}", hasher.finish());
}
