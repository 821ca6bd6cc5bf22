//! Any other call: clang says which commands it would run, and clave runs them or takes their
//! place.

use std::io;
use std::process::{ExitCode, ExitStatus};

use clave_db::Level;
use clave_native::view::{Invocation, Rehearsal};
use clave_native::{Scratch, View};

use super::compile::{FrontEnd, colour_flag, finish, run_quietly, toolchain};
use super::front_end::{Compilation, STOP_EARLY, level_for};
use super::{Call, Declined, exit_code, flags, pragmas};
use crate::messages::say;
use crate::service::{Link, Prepared};

pub fn run(call: &Call<'_>, links: bool) -> Result<ExitCode, Declined> {
    crate::interrupt::handle();
    let scratch = Scratch::new()?;
    let colour = colour_flag().map(String::from);
    let arguments: Vec<_> = colour.into_iter().chain(call.arguments.iter().cloned()).collect();
    let Ok(mut rehearsal) = Rehearsal::of(&call.clang, &arguments, &scratch) else {
        return Err(Declined("the driver refuses the command line".to_owned()));
    };
    let linker = rehearsal.invocations.pop_if(|last| links && !is_clang_itself(last));
    let steps: Vec<_> = rehearsal
        .invocations
        .iter()
        .map(|step| (step, Compilation::parse(&step.arguments)))
        .collect();
    if linker.is_none()
        && let Some((_, Err(Declined(reason)))) = steps.first()
        && steps.iter().all(|step| step.1.is_err())
    {
        return Err(Declined(reason.clone()));
    }
    say(if call.is_verbose { &rehearsal.said } else { &rehearsal.warnings });
    // Like clang, it compiles the other sources after one has failed, and then does not link.
    let mut status = ExitCode::SUCCESS;
    for (step, compilation) in steps {
        let outcome =
            compilation.and_then(|compilation| compile(call, step, &compilation, &scratch));
        let code = outcome.unwrap_or_else(|Declined(reason)| {
            call.remark(format_args!("left to clang: {reason}"));
            conclude(call, step, step.command().args(&step.arguments).status())
        });
        if code != ExitCode::SUCCESS {
            status = code;
        }
    }
    match linker {
        Some(linker) if status == ExitCode::SUCCESS => {
            Ok(link(call, &linker, &rehearsal, &scratch))
        }
        _ => Ok(status),
    }
}

fn is_clang_itself(step: &Invocation) -> bool {
    step.arguments.first().is_some_and(|first| first.starts_with("-cc1"))
}

fn compile(
    call: &Call<'_>,
    step: &Invocation,
    compilation: &Compilation,
    scratch: &Scratch,
) -> Result<ExitCode, Declined> {
    let bitcode = scratch.path().join("module.bc");
    let mut step = step.clone();
    step.arguments.retain(|word| !word.starts_with("-flto"));
    let mut clang = step.command();
    clang.args(&step.arguments);
    clang.args(STOP_EARLY).arg("-o").arg(&bitcode);
    let output = run_quietly(&mut clang)?;
    finish(call, compilation, &FrontEnd { output, bitcode: &bitcode, invocation: &step })
}

fn link(
    call: &Call<'_>,
    linker: &Invocation,
    rehearsal: &Rehearsal,
    scratch: &Scratch,
) -> ExitCode {
    let status = match prepare(call, linker, rehearsal, scratch) {
        Ok(mut prepared) => {
            for warning in std::mem::take(&mut prepared.warnings) {
                say(&format!("{}: warning: {}\n", call.name, Declined::from(warning).0));
            }
            let status = prepared.run();
            call.remark(&prepared.summary);
            status
        }
        Err(Declined(reason)) => {
            call.remark(format_args!("left to the linker: {reason}"));
            linker.command().args(&linker.arguments).status()
        }
    };
    if let Ok(status) = &status
        && !status.success()
    {
        let code = status.code().unwrap_or(1);
        say(&format!(
            "{}: error: linker command failed with exit code {code} (use -v to see invocation)\n",
            call.name
        ));
    }
    conclude(call, linker, status)
}

fn prepare(
    call: &Call<'_>,
    linker: &Invocation,
    rehearsal: &Rehearsal,
    scratch: &Scratch,
) -> Result<Prepared, Declined> {
    // A temporary object is called `main-1a2b3c.o`, which the next build would not find again.
    let stable_name = |name: &str| {
        let writes_it = |step: &Invocation| {
            step.arguments.contains(&scratch.path().join(name).display().to_string())
        };
        rehearsal
            .invocations
            .iter()
            .position(writes_it)
            .map_or_else(|| name.to_owned(), |index| index.to_string())
    };
    let is_lto = |word: &String| word.starts_with("-plugin");
    let is_bitcode = |word: &String| super::command_line::is_bitcode(word);
    if !linker.arguments.iter().any(|word| is_lto(word) || is_bitcode(word)) {
        return Err(Declined("there is no bitcode".to_owned()));
    }
    let mut view = View::new(linker.clone(), &|_| false)?;
    for (_, bitcode) in &view.program().files {
        pragmas::check(bitcode)?;
    }
    let mut skipped_passes = Vec::new();
    if view.level == Level::O1 {
        skipped_passes.extend(flags::FOR_PASSES.map(|(_, pass)| pass.to_owned()));
    }
    view.level = level_for(view.level);
    let clang =
        rehearsal.installation().map_or_else(|| call.clang.clone(), |folder| folder.join("clang"));
    let link = Link {
        view,
        skipped_passes,
        toolchain: toolchain(&clang),
        scratch,
        stable_name: &stable_name,
    };
    Ok(link.prepare(&call.service)?)
}

fn conclude(call: &Call<'_>, step: &Invocation, status: io::Result<ExitStatus>) -> ExitCode {
    status.map(exit_code).unwrap_or_else(|cause| {
        say(&format!("{}: error: cannot run `{}`: {cause}\n", call.name, step.program));
        ExitCode::FAILURE
    })
}
