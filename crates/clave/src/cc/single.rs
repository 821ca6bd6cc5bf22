//! The usual call: one source to one object, with one run of clang.
//!
//! Starting clang takes as long as compiling a small file. So it is not asked first what it would
//! do. It is told to stop at bitcode and to log its command, and the log is checked afterwards.

use std::process::{Command, ExitCode};

use clave_native::Scratch;
use clave_native::view::Rehearsal;

use super::command_line::Single;
use super::compile::{FrontEnd, colour_flag, finish, run_quietly};
use super::front_end::{Compilation, STOP_EARLY};
use super::{Call, Declined};

pub fn run(call: &Call<'_>, single: &Single) -> Result<ExitCode, Declined> {
    crate::interrupt::handle();
    let scratch = Scratch::new()?;
    let bitcode = scratch.path().join("module.bc");
    let log = scratch.path().join("commands");
    let mut clang = Command::new(&call.clang);
    clang.args(colour_flag()).args(&call.arguments).args(&single.dependency_flags);
    if single.is_lto {
        clang.arg("-fno-lto");
    }
    for flag in STOP_EARLY {
        clang.args(["-Xclang", flag]);
    }
    clang.arg("-o").arg(&bitcode).env("CC_PRINT_OPTIONS", "1").env("CC_PRINT_OPTIONS_FILE", &log);
    let output = run_quietly(&mut clang)?;
    let logged = Rehearsal::parse(std::fs::read_to_string(log).unwrap_or_default());
    let [invocation] = &logged.invocations[..] else {
        return Err(Declined(
            "the driver refuses the command line, or takes several steps".to_owned(),
        ));
    };
    let mut invocation = invocation.clone();
    let arguments = &mut invocation.arguments;
    if let Some(start) = arguments.windows(STOP_EARLY.len()).rposition(|flags| flags == STOP_EARLY)
    {
        arguments.drain(start..start + STOP_EARLY.len());
    }
    let compilation = Compilation::parse(arguments)?;
    if compilation.source != single.source {
        return Err(Declined(format!("its input is `{}`", compilation.source)));
    }
    let compilation =
        Compilation { output: single.output.clone(), is_lto: single.is_lto, ..compilation };
    finish(call, &compilation, &FrontEnd { output, bitcode: &bitcode, invocation: &invocation })
}
