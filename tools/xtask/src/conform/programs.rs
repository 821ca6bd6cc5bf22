//! The suites that run known programs after clave has built them.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use camino::Utf8Path;

use super::case::{Artifact, Case};
use super::group::{Group, for_each_pipeline};
use super::selection::{Mode, Selection};
use super::{Context, inputs};
use crate::clave::Profile;
use crate::corpus::Prepared;
use crate::examples::{self, expected_output};
use crate::files;
use crate::process::Process;

/// Each trap exits with 0 in four ways, since each way catches faults that the others hide.
pub fn traps(selection: &Selection) -> Result<Vec<Group>> {
    let group = Group::new("traps", inputs::traps()?, |case, trap| {
        let output = case.build(&trap.load(case)?.path, "output.ll", &[])?;
        case.interpreted_prints(&output, b"").context("under lli")?;
        case.compiled_prints(&[output], &[], b"").context("after clang -O0")
    });
    let lowered = Group::new("traps in MLIR", inputs::mlir_traps()?, |case, trap| {
        let output = case.build(&trap.load(case)?.path, "output.ll", &["--emit", "llvm"])?;
        case.compiled_prints(&[output], &["-lm".into()], b"")
    });
    Ok(for_each_pipeline(&selection.pipelines_from(0), &[group, lowered]))
}

/// Each corpus program prints its expected output.
pub fn corpus(context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    let programs = context.corpus.prepare(&context.llvm, selection.programs())?;
    let programs: Vec<_> = programs.into_iter().map(Arc::new).collect();
    let group = |mode: &Mode| match mode {
        Mode::Files => Group::new("corpus per file", programs.clone(), |case, program| {
            file_by_file(case, program)
        }),
        Mode::Link => Group::new("corpus --link", programs.clone(), |case, program| {
            case.compiled_prints(
                &[linked(case, &program.folder)?],
                &program.link_flags,
                &program.expected,
            )
        }),
        Mode::Exe => Group::new("corpus --emit exe", programs.clone(), |case, program| {
            case.prints(executable(case, &program.folder, &program.link_flags)?, &program.expected)
        }),
    };
    let groups: Vec<_> = selection.modes().iter().map(group).collect();
    Ok(for_each_pipeline(&selection.pipelines_from(0), &groups))
}

/// The generics example, a program of several files, prints its folder's `expected`.
pub fn generics(selection: &Selection) -> Vec<Group> {
    let examples = [Utf8Path::new(examples::GENERICS)];
    let as_llvm = Group::new("generics --emit llvm", examples, |case, folder| {
        case.interpreted_prints(&linked(case, folder)?, &expected_output(folder)?)
    });
    let as_executable = Group::new("generics --emit exe", examples, |case, folder| {
        case.prints(executable(case, folder, &[])?, &expected_output(folder)?)
    });
    example_groups(selection, as_llvm, as_executable)
}

/// Each ownership example `NAME.mlir` prints `NAME.expected`, with no leak or error under valgrind.
pub fn ownership(selection: &Selection) -> Result<Vec<Group>> {
    let examples = examples::ownership()?;
    let as_llvm = Group::new("ownership --emit llvm", examples.clone(), |case, file| {
        case.prints_under_valgrind(
            &case.build(file, "output.ll", &["--emit", "llvm"])?,
            &expected_output(file)?,
        )
    });
    let as_executable = Group::new("ownership --emit exe", examples, |case, file| {
        case.prints(executable(case, file, &[])?, &expected_output(file)?)
    });
    Ok(example_groups(selection, as_llvm, as_executable))
}

/// The example language's compiler, which takes levels but no lists of passes, runs its program, and
/// gives one that `lli` runs.
pub fn calc(selection: &Selection) -> Vec<Group> {
    let group = Group::new("calc", [Utf8Path::new(examples::CALC)], |case, file| {
        let compiler = Process::new(Profile::Dev.build("clave-calc")?).arg(case.pipeline);
        let compiler = compiler.arg(file);
        let expected = expected_output(file)?;
        anyhow::ensure!(compiler.run()? == expected, "it prints something else under the JIT");
        case.interpreted_prints(&case.write("output.ll", compiler.arg("--llvm").run()?)?, &expected)
    });
    let mut levels = selection.pipelines_from(0);
    levels.retain(|pipeline| pipeline.starts_with("-O"));
    for_each_pipeline(&levels, &[group])
}

/// Those of an example's two groups that the chosen modes ask for, at each level.
fn example_groups(selection: &Selection, as_llvm: Group, as_executable: Group) -> Vec<Group> {
    let modes = selection.modes();
    let mut groups = Vec::new();
    if modes.iter().any(|&mode| mode != Mode::Exe) {
        groups.push(as_llvm);
    }
    if modes.contains(&Mode::Exe) {
        groups.push(as_executable);
    }
    for_each_pipeline(&selection.pipelines_from(0), &groups)
}

fn file_by_file(case: &Case<'_>, program: &Prepared) -> Result<()> {
    let build = case
        .clave
        .build(&program.folder)
        .arg(case.pipeline)
        .arg("--out-dir")
        .arg(case.folder.as_str());
    case.attempt(build, &program.folder)?.successful()?;
    let outputs = files::with_extension(&case.folder, "ll")?;
    ensure!(
        outputs.len() == program.modules.len(),
        "{} outputs for {} inputs",
        outputs.len(),
        program.modules.len()
    );
    let modules = outputs.into_iter().map(Artifact::read).collect::<Result<Vec<_>>>()?;
    for module in &modules {
        case.verify(&module.content)
            .with_context(|| module.path.file_name().unwrap_or_default().to_owned())?;
    }
    case.compiled_prints(&modules, &program.link_flags, &program.expected)
}

/// The valid module that `--link` makes of `folder`.
fn linked(case: &Case<'_>, folder: &Utf8Path) -> Result<Artifact> {
    let module = case.build(folder, "output.ll", &["--link", "--emit", "llvm"])?;
    case.verify(&module.content)?;
    Ok(module)
}

/// The program that `--emit exe` makes of `input`.
fn executable(case: &Case<'_>, input: &Utf8Path, link_flags: &[String]) -> Result<Process> {
    let flags: Vec<_> =
        ["--emit", "exe", "--"].into_iter().chain(link_flags.iter().map(String::as_str)).collect();
    Ok(Process::new(case.build(input, "program", &flags)?.path))
}
