//! How each corpus program is turned into IR.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use clap::ValueEnum;

use crate::files::{self, Scratch};
use crate::llvm::Llvm;
use crate::process::Process;

/// A program of the corpus.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Program {
    Sqlite,
    SqliteDebug,
    Lua,
    Bzip2,
    Zstd,
    Cxx,
    Regex,
    RegexDebug,
}

impl Program {
    /// Writes the `.ll` files into `folder`, and returns the flags that link them.
    pub(super) fn emit(
        self,
        llvm: &Llvm,
        sources: &Utf8Path,
        folder: &Utf8Path,
    ) -> Result<Vec<String>> {
        if self.is_rust() {
            return self.emit_rust(sources, folder);
        }
        for (source, name) in self.c_files(sources)? {
            llvm.front_end()
                .args(self.flags(sources))
                .arg(source)
                .output(&folder.join(name + ".ll"))
                .run()?;
        }
        let libraries: &[&str] = match self {
            Self::Sqlite | Self::SqliteDebug | Self::Lua => &["-lm"],
            Self::Cxx => &["-lstdc++", "-lm"],
            _ => &[],
        };
        Ok(libraries.iter().map(ToString::to_string).collect())
    }

    /// Whether it has code beside its driver, which has to be downloaded.
    pub fn needs_sources(self) -> bool {
        self != Self::Cxx
    }

    /// Whether rustc compiles it, rather than clang.
    pub fn is_rust(self) -> bool {
        matches!(self, Self::Regex | Self::RegexDebug)
    }

    /// The folder with its source code.
    pub fn root(self, sources: &Utf8Path) -> Utf8PathBuf {
        match self {
            Self::Sqlite | Self::SqliteDebug => sources.join("libsqlite3-sys/sqlite3"),
            Self::Lua => sources.join("lua-src/lua-5.4.9"),
            Self::Bzip2 => sources.join("bzip2-sys/bzip2-1.0.8"),
            Self::Zstd => sources.join("zstd-sys/zstd/lib"),
            Self::Cxx => drivers(),
            Self::Regex | Self::RegexDebug => sources.join("regex-syntax/src"),
        }
    }

    /// The compiler flags that all its files need.
    pub fn flags(self, sources: &Utf8Path) -> Vec<String> {
        let flags: &[&str] = match self {
            Self::Sqlite | Self::Bzip2 | Self::Regex => &[],
            Self::SqliteDebug | Self::RegexDebug => &["-g"],
            Self::Lua => &["-DLUA_USE_POSIX"],
            Self::Zstd => &["-DZSTD_DISABLE_ASM"],
            Self::Cxx => &["-std=c++20", "-fno-discard-value-names"],
        };
        let mut flags: Vec<_> = flags.iter().map(ToString::to_string).collect();
        if !self.is_rust() {
            flags.push(format!("-I{}", self.root(sources)));
        }
        flags
    }

    /// Its C or C++ files, each with the name of its module.
    pub fn c_files(self, sources: &Utf8Path) -> Result<Vec<(Utf8PathBuf, String)>> {
        const BZIP2: [&str; 7] =
            ["blocksort", "bzlib", "compress", "crctable", "decompress", "huffman", "randtable"];
        let root = self.root(sources);
        let in_parts = |parts: &[&str]| -> Result<Vec<_>> {
            let lists = parts.iter().map(|part| files::with_extension(&root.join(part), "c"));
            Ok(lists.collect::<Result<Vec<_>>>()?.concat())
        };
        let (driver, library) = match self {
            Self::Sqlite | Self::SqliteDebug => ("sqlite.c", vec![root.join("sqlite3.c")]),
            Self::Lua => ("lua.c", in_parts(&[""])?),
            Self::Bzip2 => ("bzip2.c", BZIP2.map(|name| root.join(format!("{name}.c"))).into()),
            Self::Zstd => ("zstd.c", in_parts(&["common", "compress", "decompress"])?),
            Self::Cxx => ("cxx.cpp", Vec::new()),
            Self::Regex | Self::RegexDebug => return Ok(Vec::new()),
        };
        let named = library
            .iter()
            .map(|file| (file.clone(), file.file_stem().unwrap_or_default().to_owned()));
        Ok(named.chain([(drivers().join(driver), "main".to_owned())]).collect())
    }

    /// A call of rustc that writes the IR of the library in `root` to `module`.
    pub fn rust_library(self, root: &Utf8Path, module: &Utf8Path) -> Process {
        let features =
            ["std", "unicode-perl", "unicode-case"].map(|name| format!("--cfg=feature=\"{name}\""));
        let library =
            self.rustc(root, module).args(["--crate-type=rlib", "--crate-name=regex_syntax"]);
        library.args(features).arg(root.join("lib.rs"))
    }

    fn emit_rust(self, sources: &Utf8Path, folder: &Utf8Path) -> Result<Vec<String>> {
        let scratch = Scratch::new()?;
        let archive = scratch.join("libregex_syntax.rlib");
        let library = self.rust_library(&self.root(sources), &folder.join("regex_syntax.ll"));
        library.arg(format!("--emit=link={archive}")).in_folder(folder).run()?;
        let driver = self.rustc(sources, &folder.join("main.ll")).arg(drivers().join("regex.rs"));
        driver
            .arg("-Cprefer-dynamic")
            .arg(format!("--extern=regex_syntax={archive}"))
            .in_folder(folder)
            .run()?;
        rust_link_flags()
    }

    fn rustc(self, sources: &Utf8Path, module: &Utf8Path) -> Process {
        Process::new("rustc")
            .args([
                "--edition=2021",
                "--cap-lints=allow",
                "-Copt-level=2",
                "-Cno-prepopulate-passes",
            ])
            .arg("-Ccodegen-units=1")
            .args(self.flags(sources))
            .arg(format!("--emit=llvm-ir={module}"))
    }
}

/// The flags that link a program with Rust's shared standard library.
pub fn rust_link_flags() -> Result<Vec<String>> {
    let libraries = Utf8PathBuf::from(Process::new("rustc").arg("--print=target-libdir").line()?);
    let is_standard =
        |file: &Utf8PathBuf| file.file_name().is_some_and(|name| name.starts_with("libstd-"));
    let standard = files::with_extension(&libraries, "so")?.into_iter().find(is_standard);
    let standard =
        standard.with_context(|| format!("{libraries} has no shared standard library"))?;
    Ok(vec![standard.into_string(), format!("-Wl,-rpath,{libraries}")])
}

fn drivers() -> Utf8PathBuf {
    files::in_project("tools/corpus/drivers")
}
