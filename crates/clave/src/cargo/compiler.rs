//! Stands between cargo and rustc or rustdoc.

use std::ffi::OsString;
use std::io::Write;
use std::process::{Command, ExitCode};

use clave_db::Level;
use clave_ir::Diagnostic;
use clave_native::CodeGenerator;

use super::rustc_flags::RustcFlags;
use super::settings::{HostFlags, Inherited, LinkSettings, Optimizer, Probe, Surroundings};
use super::{LINKER, become_program, configuration, linker, static_library, wait_for};
use crate::Tool;

/// Has rustc write bitcode in place of machine code, and run none of LLVM's passes on it. These
/// come last, and so count for more than the profile's.
const FRONT_END_ONLY: [&str; 4] =
    ["-Clinker-plugin-lto", "-Clto=off", "-Cno-prepopulate-passes", "-Cpasses=name-anon-globals"];

/// `arguments` start with the program that cargo would have run.
pub fn rustc(tool: &Tool, arguments: Vec<OsString>) -> Result<ExitCode, Diagnostic> {
    if let Ok(probe) = Probe::inherit() {
        return configuration::answer(&probe, &arguments);
    }
    let surroundings = Surroundings::inherit()?;
    let flags = RustcFlags::parse(&arguments);
    let mut words = surroundings.wrapper.iter().map(OsString::from).chain(arguments);
    let mut rustc = Command::new(words.next().unwrap_or_default());
    rustc.args(words);
    if !flags.builds_a_crate() || !is_of_this_build(&flags, &surroundings) {
        return Err(become_program(&mut rustc));
    }
    if flags.get("--target").is_none() {
        let host_flags = HostFlags::inherit()?;
        rustc.args(&host_flags.0);
        return run_depending_on(&mut rustc, &flags, &host_flags);
    }
    if !flags.is_for_linux() {
        if flags.is_final() {
            linker::tell(&surroundings, "left to rustc, since clave links only for Linux");
        }
        return Err(become_program(&mut rustc));
    }

    let optimizer = Optimizer::inherit()?;
    match flags.need_of_llvm() {
        Some(option) if flags.is_final() => {
            linker::tell(&surroundings, &format!("left to rustc, for the sake of `{option}`"));
        }
        Some(_) => {}
        None => keep_to_front_end(&mut rustc, &flags, optimizer.generator),
    }
    if !flags.is_final() {
        if flags.describes_variables() {
            return run_depending_on(&mut rustc, &flags, &optimizer.generator);
        }
        return Err(become_program(&mut rustc));
    }
    let settings = link_through_clave(&mut rustc, &flags, &surroundings, &optimizer);
    let status = run_depending_on(&mut rustc, &flags, &optimizer)?;
    if status == ExitCode::SUCCESS
        && flags.makes("staticlib")
        && !flags.asks_for_bitcode()
        && let Some(library) = flags.output("lib", ".a")
    {
        static_library::compile(tool, &library, &settings)?;
    }
    Ok(status)
}

fn is_of_this_build(flags: &RustcFlags, surroundings: &Surroundings) -> bool {
    let names_target = flags.get("--target").is_some();
    flags.build_folder().is_some_and(|folder| surroundings.owns(folder, names_target))
}

fn keep_to_front_end(rustc: &mut Command, flags: &RustcFlags, generator: CodeGenerator) {
    rustc.args(FRONT_END_ONLY);
    // Each unit has copies of the inline functions that it uses, so there are many only where an
    // edit can leave most of them alone.
    let units = if flags.get("incremental").is_some() { 256 } else { 1 };
    rustc.arg(format!("-Ccodegen-units={units}"));
    // Cranelift's code has lines and no variables, and those would be most of the bitcode.
    if generator == CodeGenerator::Cranelift && flags.describes_variables() {
        rustc.arg("-Cdebuginfo=limited");
    }
}

/// Documentation tests are compiled as ever, and link the bitcode of the libraries.
pub fn rustdoc(arguments: Vec<OsString>) -> Result<ExitCode, Diagnostic> {
    let mut surroundings = Surroundings::inherit()?;
    let flags = RustcFlags::parse(&arguments);
    let mut rustdoc = Command::new(&surroundings.rustdoc);
    rustdoc.args(arguments);
    if flags.get("--test").is_some()
        && flags.is_for_linux()
        && is_of_this_build(&flags, &surroundings)
    {
        link_through_clave(&mut rustdoc, &flags, &surroundings, &Optimizer::inherit()?);
        rustdoc.arg("-Clto=off");
        surroundings.listener = None;
        surroundings.give_to(&mut rustdoc);
    }
    Err(become_program(&mut rustdoc))
}

fn link_through_clave(
    compiler: &mut Command,
    flags: &RustcFlags,
    surroundings: &Surroundings,
    optimizer: &Optimizer,
) -> LinkSettings {
    let level = match flags.level() {
        // The profile's checks stay, since rustc still works at its level.
        Level::O0 if optimizer.is_for_development => Level::O2,
        level => level,
    };
    let driver = flags.get("linker").unwrap_or("cc").into();
    let settings = LinkSettings {
        driver,
        level,
        takes_in_std: flags.asks_for_lto(),
        skipped_passes: flags.skipped_passes(),
        code_model: flags.get("code-model").map(String::from),
        generator: optimizer.generator,
    };
    let mut linker = OsString::from("-Clinker=");
    linker.push(surroundings.programs.join(LINKER));
    compiler.arg(linker);
    settings.give_to(compiler);
    settings
}

/// Runs rustc, and has cargo build the crate again when `value` is another.
fn run_depending_on<T: Inherited>(
    rustc: &mut Command,
    flags: &RustcFlags,
    value: &T,
) -> Result<ExitCode, Diagnostic> {
    let status = wait_for(rustc)?;
    if status == ExitCode::SUCCESS
        && let Some(path) = flags.output("", ".d")
    {
        let line = format!("\n# env-dep:{}={}\n", T::VARIABLE, value.text().replace('\\', "\\\\"));
        let append =
            || std::fs::File::options().append(true).open(&path)?.write_all(line.as_bytes());
        append().map_err(|cause| {
            Diagnostic::error("clave::file", format!("cannot write `{}`: {cause}", path.display()))
        })?;
    }
    Ok(status)
}
