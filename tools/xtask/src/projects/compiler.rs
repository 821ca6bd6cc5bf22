//! A C and C++ compiler for a build: clang, or `clave-cc` with a cache and a daemon of its own.

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::clave::Clave;
use crate::files;
use crate::llvm::Llvm;
use crate::process::Process;

/// The reasons for leaving work to clang that are no shortcoming of clave's.
const PLAIN_REASONS: [&str; 5] = [
    "there is nothing to optimize",
    "is for clang alone",
    "there is no bitcode",
    "it does not compile to an object",
    "the driver refuses",
];

/// Dropping it stops its daemon.
pub struct Compiler {
    variables: Vec<String>,
    clave: Option<(Utf8PathBuf, Utf8PathBuf)>,
}

impl Compiler {
    pub fn clang(llvm: &Llvm) -> Self {
        Self::new(llvm, [llvm.path("clang"), llvm.path("clang++")])
    }

    /// `clave-cc`, which keeps its cache and its log in `folder`.
    pub fn clave(llvm: &Llvm, clave: &Clave, folder: &Utf8Path) -> Result<Self> {
        let programs = [clave.beside("clave-cc"), clave.beside("clave-cxx")];
        ensure!(programs.iter().all(|program| program.exists()), "there is no {}", programs[0]);
        let log = folder.join("clave.log");
        files::write(&log, "")?;
        let mut compiler = Self::new(llvm, programs);
        compiler.variables.extend([
            format!("CLAVE_CLANG={}", llvm.path("clang")),
            format!("CLAVE_CACHE_DIR={}", folder.join("cache")),
            format!("CLAVE_LOG={log}"),
            format!("CLAVE={}", clave.beside("clave")),
        ]);
        compiler.clave = Some((clave.beside("clave"), log));
        Ok(compiler)
    }

    fn new(llvm: &Llvm, [c, cxx]: [Utf8PathBuf; 2]) -> Self {
        let path = std::env::var("PATH").unwrap_or_default();
        let variables = vec![
            "CLAVE=".to_owned(),
            format!("CC={c}"),
            format!("CXX={cxx}"),
            format!("AR={}", llvm.path("llvm-ar")),
            format!("NM={}", llvm.path("llvm-nm")),
            format!("RANLIB={}", llvm.path("llvm-ranlib")),
            format!("PATH={}:{path}", llvm.path("")),
        ];
        Self { variables, clave: None }
    }

    /// `process`, with the variables that name this compiler.
    pub fn around(&self, process: Process) -> Process {
        process.under(Process::new("env").args(&self.variables))
    }

    /// Fails unless clave has done all the optimizing, and some.
    pub fn check_that_clave_did_it(&self) -> Result<()> {
        let Some((_, log)) = &self.clave else { return Ok(()) };
        let log = files::read_text(log)?;
        for line in log.lines().filter(|line| line.contains("left to")) {
            ensure!(PLAIN_REASONS.iter().any(|reason| line.contains(reason)), "{line}");
        }
        ensure!(log.contains("optimized"), "clave has optimized nothing");
        Ok(())
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        if let Some((clave, _)) = &self.clave {
            // One that stays ends by itself when it is idle.
            _ = self.around(Process::new(clave).args(["daemon", "stop"])).run();
        }
    }
}
