//! Stands between rustc and the linker.

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clave_ir::Diagnostic;
use clave_native::view::{Invocation, Rehearsal};
use clave_native::{CodeOptions, Scratch, Toolchain, View};

use super::settings::{Inherited, LinkSettings, Surroundings};
use super::{cannot_run, wait_for};
use crate::Tool;
use crate::messages::{printable, say};
use crate::service::{Link, Service};

/// What rustc's sysroot has below it, on the way to the standard library.
const STANDARD_LIBRARIES: &str = "/lib/rustlib/";

pub fn link(tool: &Tool, arguments: Vec<OsString>) -> Result<ExitCode, Diagnostic> {
    let service = Service::new(tool)?;
    let surroundings = Surroundings::inherit()?;
    let settings = LinkSettings::inherit()?;
    let scratch = Scratch::new()?;
    let (view, sysroot) = match survey(&arguments, &settings, &scratch) {
        Ok(surveyed) => surveyed,
        // lld can compile bitcode itself, and any other linker says that it cannot.
        Err(reason) => {
            tell(&surroundings, &format!("left to the linker: {}", reason.message));
            return wait_for(Command::new(&settings.driver).args(arguments));
        }
    };
    let name = Path::new(view.output()).file_name().unwrap_or_default().display().to_string();
    let mut prepared = new_link(view, sysroot, &settings, &scratch).prepare(&service)?;
    for warning in &prepared.warnings {
        say(&format!("warning: {}\n", warning.help.as_ref().unwrap_or(&warning.message)));
    }
    let status = prepared.run().map_err(|cause| cannot_run(&prepared.command, &cause))?;
    if status.success() {
        let name = name.rsplit_once('-').map_or(&*name, |(name, _hash)| name);
        tell(&surroundings, &format!("{}: {}", printable(name), prepared.summary));
    }
    Ok(crate::cc::exit_code(status))
}

/// The view of the link that rustc asks for, and rustc's sysroot.
fn survey(
    arguments: &[OsString],
    settings: &LinkSettings,
    scratch: &Scratch,
) -> Result<(View, Option<PathBuf>), Diagnostic> {
    let words: Option<Vec<String>> =
        arguments.iter().map(|word| Some(word.to_str()?.into())).collect();
    let words = words.ok_or_else(|| Diagnostic::error("clave::usage", "a path is not UTF-8"))?;
    let linker = if is_a_driver(Path::new(&settings.driver)) {
        let mut rehearsal = Rehearsal::of(settings.driver.as_ref(), &words, scratch)?;
        rehearsal.invocations.pop().expect("a rehearsal has an invocation")
    } else {
        let program = settings.driver.display().to_string();
        Invocation { program, arguments: words, variables: Vec::new() }
    };
    let mut libraries = linker.arguments.iter().filter(|word| word.ends_with(".rlib"));
    let standard = libraries.find_map(|path| path.split_once(STANDARD_LIBRARIES));
    let sysroot = standard.map(|(sysroot, _)| PathBuf::from(sysroot));
    // Code generators call the functions of `compiler_builtins` unseen, so fat LTO leaves it too.
    let is_optimized_too = |path: &Path| {
        let path = path.to_string_lossy();
        settings.takes_in_std
            && path.contains(STANDARD_LIBRARIES)
            && !path.contains("libcompiler_builtins")
    };
    Ok((View::new(linker, &is_optimized_too)?, sysroot))
}

/// Whether `linker` is a C compiler, and not a linker itself.
fn is_a_driver(linker: &Path) -> bool {
    let name = linker.file_name().unwrap_or_default().to_string_lossy();
    !name.split(['-', '.']).any(|part| matches!(part, "ld" | "lld" | "mold"))
}

pub fn new_link<'a>(
    mut view: View,
    sysroot: Option<PathBuf>,
    settings: &LinkSettings,
    scratch: &'a Scratch,
) -> Link<'a> {
    view.level = settings.level;
    view.code.level = CodeOptions::new(settings.level).level;
    view.code.generator = settings.generator;
    view.code.code_model.clone_from(&settings.code_model);
    let skipped_passes = settings.skipped_passes.clone();
    let front_end = sysroot.map(|sysroot| sysroot.join("bin"));
    let toolchain = Toolchain { front_end, ..Toolchain::of_process() };
    Link { view, skipped_passes, toolchain, scratch, stable_name: &stable_name }
}

/// `name` without what rustc draws anew for each run: a part of the name of each incremental unit,
/// and the folder of a documentation test.
fn stable_name(name: &str) -> String {
    const RANDOM_LENGTH: usize = 7;
    if let Some((before, rest)) = name.split_once("/rustdoctest")
        && let Some((_, after)) = rest.split_once('/')
    {
        return stable_name(&format!("{before}/doctest/{after}"));
    }
    if let Some((unit, after)) = name.rsplit_once(".rcgu.o")
        && let Some((stem, random)) = unit.rsplit_once('.')
        && random.len() == RANDOM_LENGTH
    {
        return format!("{stem}.rcgu.o{after}");
    }
    name.to_owned()
}

/// Writes a line among cargo's own. What rustc and the linker print is held back, or stored and
/// shown again by later builds, so it goes straight to where cargo's standard error does. A plain
/// file is left alone, since cargo would write over the line. `CLAVE_LOG` always gets it.
pub fn tell(surroundings: &Surroundings, text: &str) {
    crate::cc::remark("cargo-clave", false, text);
    let Some(listener) = surroundings.listener else { return };
    let path = PathBuf::from(format!("/proc/{listener}/fd/2"));
    if path.is_file() {
        return;
    }
    let flags = (rustix::fs::OFlags::NONBLOCK | rustix::fs::OFlags::NOCTTY).bits().cast_signed();
    let mut options = std::fs::File::options();
    std::os::unix::fs::OpenOptionsExt::custom_flags(options.append(true), flags);
    let Ok(mut stream) = options.open(path) else { return };
    let over_progress_bar = if stream.is_terminal() { "\r\x1b[K" } else { "" };
    _ = stream.write_all(format!("{over_progress_bar}{:>12} {text}\n", "clave").as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_random_parts_of_a_name_go() {
        let names = [
            "liba-1f.rlib(a-1f.0d3k9x2m4.1x9k2p7.rcgu.o)",
            "a-1f.a.9c-cgu.0.rcgu.o",
            "/tmp/rustdoctestAb3xYz/rust_out",
        ];
        let stable = ["liba-1f.rlib(a-1f.0d3k9x2m4.rcgu.o)", names[1], "/tmp/doctest/rust_out"];
        assert_eq!(names.map(stable_name), stable);
    }

    #[test]
    fn a_linker_is_told_from_a_driver() {
        let drivers = ["cc", "/usr/bin/aarch64-linux-gnu-gcc", "clang-22", "rust-lld", "ld.bfd"];
        assert_eq!(
            drivers.map(|name| is_a_driver(name.as_ref())),
            [true, true, true, false, false]
        );
    }
}
