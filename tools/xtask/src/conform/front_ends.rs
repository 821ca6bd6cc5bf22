//! The suite that puts clave between the two halves of each clang that users have.

use std::fmt::{self, Display};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use camino::Utf8PathBuf;

use super::Context;
use super::case::Case;
use super::group::{Group, for_each_pipeline};
use super::selection::Selection;
use crate::corpus::{Prepared, Program};
use crate::process::Process;

/// The major versions of clang, and whether the quick sample has each.
const VERSIONS: [(u32, bool); 4] = [(15, false), (19, false), (22, true), (23, true)];

/// One way to build one program.
struct Variant {
    version: u32,
    program: Arc<Prepared>,
    sources: Utf8PathBuf,
    /// `ll` or `bc`.
    extension: &'static str,
    /// `-g` or `-g0`.
    debug: &'static str,
}

impl Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, extension, debug, .. } = self;
        write!(formatter, "clang-{version}-{}-{extension}{debug}", self.program.program)
    }
}

/// The C and C++ programs go from a clang through clave to the same clang, as text and as bitcode,
/// with and without debug information, and print what they should.
pub fn front_ends(context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    let is_wanted = |program: &Program| !program.is_rust() && *program != Program::SqliteDebug;
    let programs: Vec<_> = selection.programs().iter().copied().filter(is_wanted).collect();
    let mut variants = Vec::new();
    for program in context.corpus.prepare(&context.llvm, &programs)?.into_iter().map(Arc::new) {
        let needs_sources = program.program.needs_sources();
        let sources = if needs_sources { context.corpus.sources()? } else { Utf8PathBuf::new() };
        for (version, _) in VERSIONS.into_iter().filter(|row| row.1 || !selection.is_sample()) {
            for (extension, debug) in [("ll", "-g0"), ("ll", "-g"), ("bc", "-g0"), ("bc", "-g")] {
                let program = Arc::clone(&program);
                variants.push(Variant {
                    version,
                    program,
                    sources: sources.clone(),
                    extension,
                    debug,
                });
            }
        }
    }
    Ok(for_each_pipeline(
        &selection.pipelines_from(2),
        &[Group::new("front-ends", variants, check)],
    ))
}

fn check(case: &Case<'_>, variant: &Variant) -> Result<()> {
    let Variant { version, program, sources, extension, debug } = variant;
    let clang = clang(*version)?;
    let mut outputs = Vec::new();
    for (source, name) in program.program.c_files(sources)? {
        let input = case.folder.join(format!("{name}.{extension}"));
        let front_end =
            clang.clone().args(["-emit-llvm", "-w", "-O2", "-Xclang", "-disable-llvm-passes"]);
        let front_end = front_end.args([if *extension == "ll" { "-S" } else { "-c" }, debug]);
        front_end.args(program.program.flags(sources)).arg(source).output(&input).run()?;
        outputs.push(case.build(&input, &format!("{name}.optimized.{extension}"), &[])?.path);
    }
    let executable = case.folder.join("program");
    // LLVM only warns when it drops debug information.
    let link = clang.args(outputs).args(&program.link_flags).output(&executable);
    let outcome = link.attempt(&[])?.successful()?;
    ensure!(!outcome.stderr.contains("debug info"), "{outcome}");
    case.prints(Process::new(executable), &program.expected)
}

/// A call of the clang with this major version: the one that `CLAVE_CLANG_<version>` names, or else
/// `clang-<version>`.
fn clang(version: u32) -> Result<Process> {
    let variable = format!("CLAVE_CLANG_{version}");
    let program = std::env::var(&variable).unwrap_or_else(|_| format!("clang-{version}"));
    let advice = || format!("clang {version} not found: install it, or set {variable}");
    Process::new(&program).arg("--version").run().with_context(advice)?;
    Ok(Process::new(program))
}
