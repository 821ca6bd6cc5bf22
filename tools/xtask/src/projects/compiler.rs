//! The compiler for a build: clang, or clave with a cache and a daemon of its own.

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::clave::Clave;
use crate::files;
use crate::llvm::Llvm;
use crate::process::Process;

/// The reasons for leaving work to clang that are no failure of clave's.
const PLAIN_REASONS: [&str; 7] = [
    "a pragma asks for",
    "there is nothing to optimize",
    "is for clang alone",
    "there is no bitcode",
    "there is no folder",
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
        let mut compiler = Self::new(llvm, programs);
        compiler.variables.push(format!("CLAVE_CLANG={}", llvm.path("clang")));
        compiler.with_clave(clave, folder)
    }

    /// The same for `cargo clave`. C dependencies get the machine's own compiler.
    pub fn for_rust(clave: &Clave, folder: &Utf8Path) -> Result<Self> {
        Self { variables: Vec::new(), clave: None }.with_clave(clave, folder)
    }

    fn with_clave(mut self, clave: &Clave, folder: &Utf8Path) -> Result<Self> {
        let log = folder.join("clave.log");
        files::write(&log, "")?;
        self.variables.extend([
            format!("CLAVE_CACHE_DIR={}", folder.join("cache")),
            format!("CLAVE_LOG={log}"),
            format!("CLAVE={}", clave.beside("clave")),
        ]);
        self.clave = Some((clave.beside("clave"), log));
        Ok(self)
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

    /// The most memory that its daemon has held.
    pub fn peak_of_daemon(&self) -> Result<u64> {
        let status = self.ask_daemon("status")?;
        let mut words = status.split([' ', ':']).skip_while(|&word| word != "process");
        let process = words.nth(1).with_context(|| format!("there is no daemon: {status}"))?;
        let facts = files::read_text(format!("/proc/{process}/status").as_str().into())?;
        let mut words = facts.split_whitespace().skip_while(|&word| word != "VmHWM:");
        let kilobytes: u64 = words.nth(1).context("the daemon has no peak")?.parse()?;
        Ok(kilobytes * 1024)
    }

    /// Stops its daemon. One that stays ends by itself when it is idle.
    pub fn stop_daemon(&self) {
        _ = self.ask_daemon("stop");
    }

    fn ask_daemon(&self, action: &str) -> Result<String> {
        let (clave, _) = self.clave.as_ref().context("clang has no daemon")?;
        self.around(Process::new(clave).args(["daemon", action])).line()
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        self.stop_daemon();
    }
}
