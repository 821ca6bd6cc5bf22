//! Real Rust programs, from pinned crates.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::corpus::{Corpus, vendor};
use crate::files;
use crate::process::Process;

/// The folder of a checkout that holds the dependency which is edited as a library.
const PATCHED: &str = "patched";

/// A release of a program, with the dependencies that its lock file names.
#[derive(Clone, Copy)]
pub struct Crate {
    pub name: &'static str,
    version: &'static str,
    /// The program that is timed.
    pub binary: &'static str,
    /// What cargo needs besides to build it.
    pub options: &'static [&'static str],
    pub main: Function,
    pub in_library: Function,
    /// The dependency that has `in_library`, unless the crate's own library has.
    library: Option<&'static str>,
    /// A name and the program's arguments. They name files that the benchmark makes.
    pub workloads: &'static [(&'static str, &'static [&'static str])],
}

/// The file that a function is in, and the words with which it starts.
#[derive(Clone, Copy)]
pub struct Function(&'static str, &'static str);

/// The first is the smallest.
pub const CRATES: [Crate; 6] = [
    Crate {
        name: "zopfli",
        version: "0.8.5",
        binary: "zopfli",
        options: &[],
        main: Function("src/main.rs", "fn main("),
        in_library: Function("src/gzip.rs", "pub fn finish("),
        library: None,
        workloads: &[("compression", &["small.txt"])],
    },
    Crate {
        name: "ripgrep",
        version: "15.2.0",
        binary: "rg",
        options: &[],
        main: Function("crates/core/main.rs", "fn main("),
        in_library: Function("patched/src/searcher/mod.rs", "pub fn build("),
        library: Some("grep-searcher"),
        workloads: &[
            ("a word", &["-c", "sqlite3_mutex_enter", "large.txt"]),
            ("several words", &["-ci", "cursor|journal|vacuum|trigger", "large.txt"]),
            ("an automaton", &["-c", r"\w+\s*=\s*\w+\s*[+-]\s*\d{2,}", "large.txt"]),
            ("captures", &["-o", r"(\w+)->(\w+)\[", "-r", "$2.$1", "large.txt"]),
            ("JSON output", &["--json", "assert", "large.txt"]),
        ],
    },
    Crate {
        name: "b3sum",
        version: "1.8.7",
        binary: "b3sum",
        options: &[],
        main: Function("src/main.rs", "fn main("),
        in_library: Function("patched/src/lib.rs", "pub fn finalize_xof("),
        library: Some("blake3"),
        workloads: &[("hashing", &["--num-threads=1", "large.txt", "large.txt", "large.txt"])],
    },
    Crate {
        name: "jaq",
        version: "3.1.2",
        binary: "jaq",
        options: &[],
        main: Function("src/main.rs", "fn main("),
        in_library: Function("patched/src/load/mod.rs", "pub fn span("),
        library: Some("jaq-core"),
        workloads: &[
            ("JSON", &["-c", ".", "records.json"]),
            ("sorting", &["-s", "group_by(.name) | length", "records.json"]),
            ("hash maps", &["-n", "reduce inputs as $r ({}; .[$r.name] += 1)", "records.json"]),
            ("an interpreter", &["-n", "def f: if . < 2 then . else (.-1|f) + (.-2|f) end; 27|f"]),
            ("numerics", &["-n", "reduce range(500000) as $i (0; . + ($i|sqrt) / ($i + 1.5))"]),
        ],
    },
    Crate {
        name: "mini-redis",
        version: "0.4.1",
        binary: "mini-redis-server",
        options: &[],
        main: Function("src/bin/server.rs", "fn main("),
        in_library: Function("src/frame.rs", "pub fn parse("),
        library: None,
        workloads: &[],
    },
    Crate {
        name: "crc-fast",
        version: "1.10.0",
        binary: "checksum",
        options: &["--features=cli"],
        main: Function("src/bin/checksum.rs", "fn main("),
        in_library: Function("src/lib.rs", "pub fn checksum_file("),
        library: None,
        workloads: &[("SIMD checksums", &["-a", "CRC-64/NVME", "-f", "large.txt"])],
    },
];

impl Crate {
    /// Copies it into the new `folder`, as a workspace of its own with all that it needs fetched.
    pub fn check_out(&self, downloads: &Utf8Path, folder: &Utf8Path) -> Result<()> {
        let vendored = vendor(&downloads.join(self.name), &[(self.name, self.version)])?;
        files::copy_folder(&vendored.join(self.name), folder)?;
        let manifest = folder.join("Cargo.toml");
        let mut text = files::read_text(&manifest)?;
        text += &format!("\n[workspace]\nexclude = ['{PATCHED}']\n");
        files::write(&manifest, &text)?;
        // A published crate names the libraries of its workspace by version.
        if let Some(library) = self.library {
            files::copy_folder(&folder_of_dependency(library, folder)?, &folder.join(PATCHED))?;
            text += &format!("[patch.crates-io]\n{library} = {{ path = '{PATCHED}' }}\n");
            files::write(&manifest, &text)?;
        }
        Process::new("cargo").arg("fetch").in_folder(folder).run()?;
        Ok(())
    }

    /// The folder of the corpus that holds the crates.
    pub fn downloads(corpus: &Corpus) -> Utf8PathBuf {
        corpus.folder().join(".crates")
    }
}

fn folder_of_dependency(name: &str, workspace: &Utf8Path) -> Result<Utf8PathBuf> {
    let cargo = Process::new("cargo").args(["metadata", "--format-version=1"]);
    let metadata: Value = serde_json::from_slice(&cargo.in_folder(workspace).run()?)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == name);
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    let manifest = manifest.with_context(|| format!("{name} is no dependency"))?;
    Ok(Utf8Path::new(manifest).with_file_name(""))
}

impl Function {
    /// Puts a new line with a statement at its start, in the checkout `folder`.
    pub fn add_line(self, folder: &Utf8Path, number: usize) -> Result<()> {
        let Self(file, start) = self;
        let path = folder.join(file);
        let mut text = files::read_text(&path)?;
        let gone = || format!("{file} has no `{start}`");
        let function = text.find(start).with_context(gone)?;
        let brace = function + text[function..].find('{').with_context(gone)?;
        text.insert_str(brace + 1, &format!("\n    ::core::hint::black_box({number});"));
        files::write(&path, text)
    }
}

impl std::fmt::Display for Crate {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}
