//! Real C, C++ and Rust programs as unoptimized LLVM IR.
//!
//! Each program has a folder with its `.ll` files, `link-flags`, and `expected`: what it prints
//! when clang builds it from those files. `expected` is written last, so it also marks the folder
//! as complete.

mod recipes;
mod sources;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use clap::ValueEnum;
use rayon::prelude::*;

pub use self::recipes::{Program, rust_link_flags};
pub use self::sources::vendor;
use crate::files::{self, Scratch};
use crate::llvm::{self, Llvm};
use crate::process::Process;

/// The arguments of `cargo xtask corpus`.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    corpus: Corpus,
    #[command(flatten)]
    llvm: llvm::Options,
}

/// Prepares the programs that are missing.
pub fn run(arguments: &Arguments) -> Result<()> {
    let corpus = &arguments.corpus;
    corpus.prepare(&Llvm::find(&arguments.llvm)?, Program::value_variants())?;
    Ok(())
}

/// Where the corpus is, and which of its programs the user asks for.
#[derive(clap::Args)]
pub struct Corpus {
    /// The folder of the corpus; missing programs are prepared there [default: target/corpus]
    #[arg(long = "corpus", env = "CLAVE_CORPUS", value_name = "DIR", value_parser = files::absolute)]
    folder: Option<Utf8PathBuf>,
    /// Use only these corpus programs
    #[arg(long = "program", value_name = "NAME", value_delimiter = ',')]
    chosen: Vec<Program>,
}

impl Corpus {
    /// Those of `programs` that the user has not ruled out.
    pub fn select(&self, programs: &[Program]) -> Vec<Program> {
        programs
            .iter()
            .copied()
            .filter(|program| self.chosen.is_empty() || self.chosen.contains(program))
            .collect()
    }

    /// The selected ones of `programs`, each prepared if it was not yet.
    pub fn prepare(&self, llvm: &Llvm, programs: &[Program]) -> Result<Vec<Prepared>> {
        let programs = self.select(programs);
        let folder = |program| self.folder_of(program);
        let missing: Vec<_> = programs.iter().filter(|&&program| !self.has(program)).collect();
        if !missing.is_empty() {
            let needs_download = missing.iter().any(|program| program.needs_sources());
            let sources = if needs_download { self.sources()? } else { Utf8PathBuf::new() };
            let generate = |&program| generate(llvm, program, &sources, &folder(program));
            missing.into_par_iter().map(generate).collect::<Result<()>>()?;
        }
        programs.into_iter().map(|program| Prepared::open(program, folder(program))).collect()
    }

    /// Whether `program` has been prepared.
    pub fn has(&self, program: Program) -> bool {
        self.folder_of(program).join("expected").exists()
    }

    /// The folder with the programs' source code, one crate in each subfolder.
    pub fn sources(&self) -> Result<Utf8PathBuf> {
        vendor(&self.folder().join(".sources"), &sources::CRATES)
    }

    fn folder_of(&self, program: Program) -> Utf8PathBuf {
        self.folder().join(program.to_string())
    }

    /// Where it is.
    pub fn folder(&self) -> Utf8PathBuf {
        self.folder.clone().unwrap_or_else(|| files::in_project("target/corpus"))
    }
}

fn generate(llvm: &Llvm, program: Program, sources: &Utf8Path, folder: &Utf8Path) -> Result<()> {
    eprintln!("preparing {folder}");
    std::fs::create_dir_all(folder)?;
    let link_flags = program.emit(llvm, sources, folder)?;
    files::write(&folder.join("link-flags"), link_flags.join(" ") + "\n")?;
    let scratch = Scratch::new()?;
    let reference = scratch.join("reference");
    llvm.link(&files::with_extension(folder, "ll")?, &link_flags, &reference).run()?;
    files::write(&folder.join("expected"), Process::new(reference).run()?)
}

/// A program whose folder is complete.
pub struct Prepared {
    /// Which program it is.
    pub program: Program,
    /// Where its files are.
    pub folder: Utf8PathBuf,
    /// Its `.ll` files.
    pub modules: Vec<Utf8PathBuf>,
    /// What clang needs besides them to link it.
    pub link_flags: Vec<String>,
    /// What it prints.
    pub expected: Vec<u8>,
}

impl Prepared {
    fn open(program: Program, folder: Utf8PathBuf) -> Result<Self> {
        Ok(Self {
            program,
            modules: files::with_extension(&folder, "ll")?,
            link_flags: files::read_text(&folder.join("link-flags"))?
                .split_whitespace()
                .map(str::to_owned)
                .collect(),
            expected: files::read(&folder.join("expected"))?,
            folder,
        })
    }

    /// Its largest `.ll` file.
    pub fn largest_module(&self) -> Result<&Utf8Path> {
        let largest = self.modules.iter().max_by_key(|module| files::size(module).unwrap_or(0));
        Ok(largest.with_context(|| format!("{} has no .ll file", self.folder))?)
    }
}

impl std::fmt::Display for Prepared {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "corpus/{}", self.program)
    }
}
