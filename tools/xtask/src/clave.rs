//! The program under test, as its command line presents it.

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::files;
use crate::process::Process;

/// Which binary to use.
#[derive(clap::Args)]
#[group(id = "binary")]
pub struct Options {
    /// The clave binary [default: build one, with the dev profile for `conform` and the release
    /// profile for `bench`]
    #[arg(long, value_name = "PATH", value_parser = files::absolute)]
    clave: Option<Utf8PathBuf>,
    /// More options for every `clave build` and `clave watch`, such as --verify-each
    #[arg(last = true, value_name = "CLAVE-OPTIONS")]
    build_options: Vec<String>,
}

/// A clave binary.
pub struct Clave {
    binary: Utf8PathBuf,
    build_options: Vec<String>,
}

impl Clave {
    /// The binary that `options` name, or else a fresh build with cargo's `profile`.
    pub fn find(options: &Options, profile: Profile) -> Result<Self> {
        let binary = match &options.clave {
            Some(binary) => binary.clone(),
            None => {
                profile.build("clave-cc")?;
                profile.build("clave-cxx")?;
                profile.build("clave")?
            }
        };
        ensure!(binary.is_file(), "there is no clave binary at {binary}");
        Ok(Self { binary, build_options: options.build_options.clone() })
    }

    /// One of the programs that are installed with it.
    pub fn beside(&self, name: &str) -> Utf8PathBuf {
        self.binary.with_file_name(name)
    }

    /// `clave check INPUT`.
    pub fn check(&self, input: &Utf8Path) -> Process {
        Process::new(&self.binary).arg("check").arg(input)
    }

    /// `clave build INPUT`, without the disk cache.
    pub fn build(&self, input: &Utf8Path) -> Process {
        self.start("build", input).arg("--no-cache")
    }

    /// `clave build INPUT`, with its disk cache in `cache`.
    pub fn build_cached(&self, input: &Utf8Path, cache: &Utf8Path) -> Process {
        self.start("build", input).arg("--cache-dir").arg(cache)
    }

    /// `clave watch INPUT`, with JSON events and its disk cache in `cache`.
    pub fn watch(&self, input: &Utf8Path, cache: &Utf8Path) -> Process {
        self.start("watch", input).args(["--message-format", "json", "--cache-dir"]).arg(cache)
    }

    /// `clave run INPUT`, without the disk cache.
    pub fn run(&self, input: &Utf8Path) -> Process {
        self.start("run", input).arg("--no-cache")
    }

    /// `clave lsp`.
    pub fn lsp(&self) -> Process {
        Process::new(&self.binary).arg("lsp")
    }

    /// `clave opt INPUT`.
    pub fn opt(&self, input: &Utf8Path) -> Process {
        Process::new(&self.binary).arg("opt").arg(input)
    }

    fn start(&self, subcommand: &str, input: &Utf8Path) -> Process {
        Process::new(&self.binary).arg(subcommand).arg(input).args(&self.build_options)
    }
}

/// A way for cargo to build clave.
#[derive(Clone, Copy)]
pub enum Profile {
    /// Quick to build, and with assertions.
    Dev,
    /// What users install.
    Release,
}

impl Profile {
    /// Builds one of the workspace's binaries, and gives its path.
    pub fn build(self, binary: &str) -> Result<Utf8PathBuf> {
        Ok(self.build_target("--bin", binary)?.join(binary))
    }

    /// The same for one of its examples.
    pub fn build_example(self, example: &str) -> Result<Utf8PathBuf> {
        Ok(self.build_target("--example", example)?.join("examples").join(example))
    }

    /// Builds what cargo's flag `kind` selects, and gives the profile's folder.
    fn build_target(self, kind: &str, binary: &str) -> Result<Utf8PathBuf> {
        let (name, folder) = match self {
            Self::Dev => ("dev", "debug"),
            Self::Release => ("release", "release"),
        };
        let target = files::in_project("target");
        // One package alone would get other features than the tests had, and so compile everything
        // again.
        let cargo = Process::new("cargo").args([
            "build",
            "--quiet",
            "--workspace",
            kind,
            binary,
            "--profile",
            name,
        ]);
        ensure!(
            cargo.arg("--target-dir").arg(&target).command().status()?.success(),
            "{binary} does not build"
        );
        Ok(target.join(folder))
    }
}

/// The events in what `--message-format json` printed.
pub fn events(stdout: &[u8]) -> Result<Vec<Value>> {
    Ok(serde_json::Deserializer::from_slice(stdout).into_iter().collect::<Result<_, _>>()?)
}
