//! The code generators that are programs of their own.

use std::borrow::Cow;
use std::path::Path;
use std::process::Command;

use clave_ir::ObjectFormat;

use super::{Code, Failure, Task};
use crate::process::{Printed, run};
use crate::toolchain::program_in;
use crate::{Form, Relocation, Scratch, SplitDwarf};

pub(super) fn llc(path: &Path, task: &Task<'_>, unit: &[u8]) -> Result<Code, Failure> {
    let options = task.options;
    let unit = after_passes(path, task, unit)?;
    let mut llc = command(path, task);
    llc.arg(format!("-O{}", options.level)).args(options.llvm_flags());
    llc.arg(if options.form == Form::Object { "-filetype=obj" } else { "-filetype=asm" });
    if let Some(SplitDwarf { name, path }) = &options.split_dwarf {
        llc.args(["-split-dwarf-file", name, "-split-dwarf-output"]).arg(path);
    }
    Ok(run(llc.args(["-o", "-"]), &unit)?.into())
}

pub(super) fn clang(path: &Path, task: &Task<'_>, unit: &[u8]) -> Result<Code, Failure> {
    if let Some(flag) = task.options.flags.first() {
        return Err(cannot(path, &format!("take `{flag}`")));
    }
    let unit = after_passes(path, task, unit)?;
    let mut clang = command(path, task);
    clang.args(["-cc1", "-triple", task.target.triple(), "-Wno-override-module"]);
    clang.args(task.options.clang_flags()).args([
        "-disable-llvm-passes",
        "-x",
        "ir",
        "-",
        "-o",
        "-",
    ]);
    Ok(run(&mut clang, &unit)?.into())
}

/// A relocatable link with link-time optimization, but no passes. Sections are always separate.
pub(super) fn rust_lld(path: &Path, task: &Task<'_>, unit: &[u8]) -> Result<Code, Failure> {
    let options = task.options;
    let is_plain = options.form == Form::Object && options.split_dwarf.is_none();
    if !is_plain || task.target.object_format() != ObjectFormat::Elf {
        return Err(cannot(path, "write anything but a whole ELF object"));
    }
    let scratch = Scratch::new()?;
    let mut lld = command(path, task);
    lld.args(["-flavor", "gnu", "-r", "--lto-O0", &format!("--lto-CGO{}", options.level)]);
    if !task.passes.is_empty() {
        lld.arg(format!("--lto-newpm-passes={}", task.passes));
    }
    if options.relocation == Relocation::Static {
        lld.arg("--no-pie");
    }
    for flag in options.llvm_flags() {
        lld.args(["-mllvm", &flag]);
    }
    Ok(scratch.produce(lld.arg(scratch.write("unit.bc", unit)?))?.into())
}

/// `unit` after the passes that it needs, which only the `opt` beside `generator` can run.
fn after_passes<'a>(
    generator: &Path,
    task: &Task<'_>,
    unit: &'a [u8],
) -> Result<Cow<'a, [u8]>, Failure> {
    if task.passes.is_empty() {
        return Ok(unit.into());
    }
    let beside = || program_in(generator.canonicalize().ok()?.parent()?, "opt");
    let Some(opt) = beside().or_else(|| task.toolchain.program("opt")) else {
        return Err(cannot(generator, &format!("run `{}`, and there is no `opt`", task.passes)));
    };
    let mut opt = command(&opt, task);
    opt.arg(format!("-passes={}", task.passes)).arg(format!("-mtriple={}", task.target.triple()));
    Ok(run(&mut opt, unit)?.output.into())
}

fn command(path: &Path, task: &Task<'_>) -> Command {
    let mut command = Command::new(path);
    // Symbolizing a crash dump takes seconds, and it is not shown.
    command.current_dir(&task.toolchain.directory).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    command
}

fn cannot(path: &Path, what: &str) -> Failure {
    Failure::Unsuitable(format!("`{}` cannot {what}", path.display()))
}

impl From<Printed> for Code {
    fn from(printed: Printed) -> Self {
        Self { bytes: printed.output.into(), remarks: printed.remarks }
    }
}
