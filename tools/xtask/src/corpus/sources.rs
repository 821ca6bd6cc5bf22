//! The corpus's source code, which comes from pinned crates.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::files;
use crate::process::Process;

pub(super) const CRATES: [(&str, &str); 5] = [
    ("libsqlite3-sys", "0.41.0"),
    ("lua-src", "551.1.1"),
    ("bzip2-sys", "0.1.13"),
    ("zstd-sys", "2.2.1"),
    ("regex-syntax", "0.8.12"),
];

/// Downloads `crates`, given by name and version, below `root` unless they are there. Returns the
/// folder that holds them.
pub fn vendor(root: &Utf8Path, crates: &[(&str, &str)]) -> Result<Utf8PathBuf> {
    let vendor = root.join("vendor");
    if crates.iter().all(|(name, _)| vendor.join(name).is_dir()) {
        return Ok(vendor);
    }
    let header = "[workspace]\n[package]\nname = 'sources'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n[dependencies]\n";
    let pins = crates.iter().map(|(name, version)| {
        format!("{name} = {{ version = '={version}', default-features = false }}\n")
    });
    files::write(&root.join("Cargo.toml"), header.to_owned() + &pins.collect::<String>())?;
    files::write(&root.join("lib.rs"), "")?;
    Process::new("cargo")
        .args(["vendor", "--quiet", "--respect-source-config"])
        .in_folder(root)
        .run()?;
    Ok(vendor)
}
