//! The checks that several suites share. Each remembers what has passed, so an unchanged output is
//! judged once.

use std::slice;

use anyhow::{Context as _, Result, ensure};

use super::case::{Artifact, Case};
use super::compare::same_text;
use crate::process::Process;

/// The processor time after which a program that clave has optimized counts as hanging.
pub const PROGRAM_SECONDS: u32 = 30;
/// What opt says when it drops debug information in place of refusing the module.
const DROPPED_DEBUG_INFORMATION: [&str; 2] = ["ignoring invalid debug info", "ignoring debug info"];
/// The flags that make opt do nothing but verify.
pub const VERIFY: [&str; 2] = ["-passes=verify", "-disable-output"];

impl Case<'_> {
    /// Checks that LLVM's verifier accepts `module`, with its debug information.
    pub fn verify(&self, module: &[u8]) -> Result<()> {
        self.llvm.cache.check("verify", &[module], || {
            let outcome = self.llvm.tool("opt").args(VERIFY).attempt(module)?.successful()?;
            let is_dropped =
                DROPPED_DEBUG_INFORMATION.iter().any(|warning| outcome.stderr.contains(warning));
            ensure!(!is_dropped, "opt drops the debug information: {outcome}");
            Ok(())
        })
    }

    /// Checks that `program` exits with 0 and prints `expected`.
    pub fn prints(&self, program: Process, expected: &[u8]) -> Result<()> {
        let printed =
            program.limit_seconds(PROGRAM_SECONDS).run().context("running the program")?;
        self.same("printed", expected, &printed).context("the program's output")
    }

    /// Checks that two texts are equal. If not, they stay as `NAME.expected` and `NAME.actual`.
    pub fn same(&self, name: &str, expected: &[u8], actual: &[u8]) -> Result<()> {
        if expected != actual {
            self.folder.file(&format!("{name}.expected"), expected)?;
            self.folder.file(&format!("{name}.actual"), actual)?;
        }
        same_text(expected, actual)
    }

    /// Checks that `module` exits with 0 and prints `expected` under `lli`, also after `opt -O2`.
    pub fn interpreted_prints(&self, module: &Artifact, expected: &[u8]) -> Result<()> {
        self.interpret(module, expected)?;
        self.interpret(&self.after_opt(module)?, expected).context("after opt -O2")
    }

    /// What `opt -O2` makes of `module`. It acts on flags and metadata, and so exposes wrong ones.
    pub fn after_opt(&self, module: &Artifact) -> Result<Artifact> {
        let optimize = || self.llvm.tool("opt").arg("-O2").filter(&module.content);
        let bitcode = self.llvm.cache.remember("opt-O2-bitcode", &[&module.content], optimize)?;
        let name = module.path.file_stem().unwrap_or_default();
        self.write(&format!("{name}.after-opt.bc"), bitcode)
    }

    fn interpret(&self, module: &Artifact, expected: &[u8]) -> Result<()> {
        let run = || self.prints(self.llvm.tool("lli").arg(&module.path), expected);
        self.llvm.cache.check("interpreted", &[&module.content, expected], run)
    }

    /// Checks that the program which `clang -O0`, which verifies its input, makes of `modules`
    /// prints `expected`, also after `opt -O2`.
    pub fn compiled_prints(
        &self,
        modules: &[Artifact],
        link_flags: &[String],
        expected: &[u8],
    ) -> Result<()> {
        self.compile_and_run(modules, link_flags, expected)?;
        let optimized: Result<Vec<_>> =
            modules.iter().map(|module| self.after_opt(module)).collect();
        self.compile_and_run(&optimized?, link_flags, expected).context("after opt -O2")
    }

    fn compile_and_run(
        &self,
        modules: &[Artifact],
        link_flags: &[String],
        expected: &[u8],
    ) -> Result<()> {
        let flags = link_flags.join(" ");
        let contents = modules.iter().map(|module| module.content.as_slice());
        let inputs: Vec<_> = contents.chain([flags.as_bytes(), expected]).collect();
        self.llvm.cache.check("compiled", &inputs, || {
            self.prints(self.compile(modules, link_flags)?, expected)
        })
    }

    /// Checks that the program which `clang -O0` makes of `module` prints `expected` and misuses no
    /// memory, also after `opt -O2`.
    pub fn prints_under_valgrind(&self, module: &Artifact, expected: &[u8]) -> Result<()> {
        self.run_under_valgrind(module, expected)?;
        self.run_under_valgrind(&self.after_opt(module)?, expected).context("after opt -O2")
    }

    fn run_under_valgrind(&self, module: &Artifact, expected: &[u8]) -> Result<()> {
        self.llvm.cache.check("valgrind", &[&module.content, expected], || {
            let valgrind = Process::new("valgrind").args([
                "--quiet",
                "--error-exitcode=99",
                "--leak-check=full",
            ]);
            let valgrind = valgrind.args(["--show-leak-kinds=all", "--errors-for-leak-kinds=all"]);
            self.prints(self.compile(slice::from_ref(module), &[])?.under(valgrind), expected)
        })
    }

    fn compile(&self, modules: &[Artifact], link_flags: &[String]) -> Result<Process> {
        let paths: Vec<_> = modules.iter().map(|module| module.path.clone()).collect();
        let program = self.folder.join("program");
        self.llvm.link(&paths, link_flags, &program).run()?;
        Ok(Process::new(program))
    }
}
