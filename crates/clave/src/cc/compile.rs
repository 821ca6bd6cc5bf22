//! From the front end's bitcode to the object that was asked for.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Output, Stdio};
use std::time::Instant;

use bytes::Bytes;
use clave_native::view::Invocation;
use clave_native::{Artifact, Packager, Scratch, Toolchain};

use super::front_end::Compilation;
use super::{Call, Declined, cannot_run, exit_code, pragmas};
use crate::messages::{allows_colour, say};
use crate::service::Job;

/// A front end that has run. What it said is held back, since clang may have to do it all again.
pub struct FrontEnd<'a> {
    pub output: Output,
    pub bitcode: &'a Path,
    /// Its command, without LTO. The program is the real clang, beside which its LLVM is.
    pub invocation: &'a Invocation,
}

pub fn run_quietly(command: &mut Command) -> Result<Output, Declined> {
    command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).output().map_err(cannot_run)
}

/// The flag for the colours that clang would use if it saw the terminal. It goes before the user's.
pub fn colour_flag() -> Option<&'static str> {
    let is_capable = std::env::var_os("TERM").is_some_and(|name| name != "dumb");
    if is_capable && allows_colour(std::io::stderr().is_terminal()) {
        Some("-fcolor-diagnostics")
    } else {
        None
    }
}

/// Where to look for LLVM, given the clang that compiles.
pub fn toolchain(clang: &Path) -> Toolchain {
    let front_end = clang.canonicalize().ok().and_then(|path| Some(path.parent()?.to_owned()));
    Toolchain { front_end, ..Toolchain::of_process() }
}

/// Writes the object, and passes on what the front end said. If it declines, it has said nothing.
pub fn finish(
    call: &Call<'_>,
    compilation: &Compilation,
    front_end: &FrontEnd<'_>,
) -> Result<ExitCode, Declined> {
    let status = front_end.output.status;
    if !matches!(status.code(), Some(0 | 1)) {
        return Err(Declined("its front end has crashed".to_owned()));
    }
    let pass_on = || _ = std::io::stderr().write_all(&front_end.output.stderr);
    let output = camino::Utf8Path::new(&compilation.output);
    if !status.success() {
        pass_on();
        // clang leaves no object of an earlier build behind.
        if output.is_file() {
            _ = std::fs::remove_file(output);
        }
        return Ok(exit_code(status));
    }
    if output.parent().is_some_and(|folder| folder != "" && !folder.is_dir()) {
        return Err(Declined(format!("there is no folder for `{output}`")));
    }
    let bitcode = std::fs::read(front_end.bitcode)
        .map_err(|cause| Declined(format!("it wrote no bitcode: {cause}")))?;
    match pragmas::check(&bitcode) {
        // As bitcode, this one file would keep clave from the whole link.
        Err(Declined(reason)) if compilation.is_lto => {
            call.remark(format_args!("left to clang, without LTO: {reason}"));
            let mut clang = front_end.invocation.command();
            clang.args(&front_end.invocation.arguments).args(["-emit-obj", "-o", output.as_str()]);
            return clang.status().map(exit_code).map_err(cannot_run);
        }
        checked => checked?,
    }
    let (object, remark) = if compilation.is_lto {
        (bitcode.into(), "the link will optimize it".to_owned())
    } else {
        object(call, compilation, &front_end.invocation.program, bitcode.into())?
    };
    pass_on();
    call.remark(format_args!("{}: {remark}", compilation.source));
    if let Err(error) = crate::files::write_file(output, &object, false) {
        say(&format!("{}: error: {}\n", call.name, error.message));
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// The object, and the line that sums up the work.
fn object(
    call: &Call<'_>,
    compilation: &Compilation,
    clang: &str,
    bitcode: Bytes,
) -> Result<(Bytes, String), Declined> {
    let toolchain = toolchain(clang.as_ref());
    let mut name = toolchain.directory.join(&compilation.source).display().to_string();
    // A source may go into several objects, with other flags. A temporary one has a new name each
    // time.
    if !Path::new(&compilation.output).starts_with(Scratch::parent()) {
        name = format!("{name} {}", compilation.output);
    }
    let packager = Packager {
        artifact: Artifact::Object,
        toolchain,
        linker: None,
        linker_arguments: Vec::new(),
    };
    let job = Job {
        files: vec!["module.bc".to_owned()],
        name,
        level: compilation.level,
        skipped_passes: compilation.skipped_passes.clone(),
        program: None,
        code: crate::native::with_chosen_generator(compilation.code.clone())?,
        toolchain: packager.toolchain.clone(),
        cut: packager.cut(),
    };
    let mut done = call.service.compile(&job, &[bitcode])?;
    // Only clang can give a warning its place in the source, and apply `-Werror` to it.
    if let Some(warning) = done.compiled.warnings.pop() {
        return Err(warning.into());
    }
    let started = Instant::now();
    let object = packager.package(&done.compiled)?.bytes;
    done.summary.add_linking(started.elapsed());
    Ok((object, done.summary.to_string()))
}
