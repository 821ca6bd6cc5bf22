//! What the user has set in cargo's configuration, where clave has to step in for cargo.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use cargo_config2::{Config, Walk};
use clave_ir::Diagnostic;
use clave_native::Scratch;
use toml::Table;

use super::command_line::CommandLine;
use super::session::{cargo_program, misconfigured};
use super::settings::{Inherited, Probe};
use super::{become_program, cannot_run};
use crate::environment::variable;

/// A package for cargo to look at, which builds nothing.
const EMPTY_PACKAGE: &str =
    "package = { name = 'empty', edition = '2021' }\nlib.path = 'lib.rs'\n[workspace]\n";

/// The flags that cargo would give to every crate. It is `None` if the user has named a target.
/// `wrapper` is `clave-rustc`.
pub fn flags_for_host(
    config: &Config,
    line: &CommandLine,
    wrapper: &Path,
) -> Result<Option<Vec<String>>, Diagnostic> {
    if line.names_target {
        return Ok(None);
    }
    if !line.settings.is_empty() {
        return ask_cargo(line, wrapper);
    }
    if config.build.target.is_some() {
        return Ok(None);
    }
    let triple = config.host_triple().map_err(misconfigured)?;
    Ok(Some(config.rustflags(triple).map_err(misconfigured)?.unwrap_or_default().flags))
}

/// Only cargo knows how `--config` combines with its files and variables. It shows the result in
/// the questions that it asks rustc about each target, before it looks at any dependency.
fn ask_cargo(line: &CommandLine, wrapper: &Path) -> Result<Option<Vec<String>>, Diagnostic> {
    let scratch = Scratch::new()?;
    let probe = Probe(scratch.path().join("question"));
    let mut cargo = Command::new(cargo_program());
    cargo.args(["tree", "--offline", "--manifest-path"]);
    cargo.arg(scratch.write("Cargo.toml", EMPTY_PACKAGE.as_bytes())?);
    for setting in &line.settings {
        cargo.args(["--config", setting]);
    }
    cargo.env("RUSTC_WRAPPER", wrapper).env("CARGO_CACHE_RUSTC_INFO", "0");
    probe.give_to(&mut cargo);
    let output = cargo.output().map_err(|cause| cannot_run(&cargo, &cause))?;
    let Ok(question) = std::fs::read_to_string(&probe.0) else {
        let error = Diagnostic::error("clave::tool", "cargo cannot read its settings");
        return Err(error.help(String::from_utf8_lossy(&output.stderr).trim()));
    };
    let words: Vec<_> = question.split_terminator('\0').map(String::from).collect();
    Ok(if words.iter().any(|word| word == "--target") { None } else { Some(words) })
}

/// Runs rustc, and notes the user's flags and target if cargo asks about one. The last note stays.
pub fn answer(probe: &Probe, arguments: &[OsString]) -> Result<ExitCode, Diagnostic> {
    let start = arguments.iter().position(|word| word == "--print=file-names");
    let end = arguments.windows(2).rposition(|pair| pair == ["--crate-type", "bin"]);
    if let Some(flags) = start.zip(end).and_then(|(start, end)| arguments.get(start + 1..end)) {
        let note: String = flags.iter().map(|flag| flag.to_string_lossy() + "\0").collect();
        crate::files::write_file(probe.0.to_string_lossy().as_ref().into(), &note.into(), false)?;
    }
    let mut words = arguments.iter().cloned();
    Err(become_program(Command::new(words.next().unwrap_or_default()).args(words)))
}

/// Whether the user has said if the `release` profile is incremental, other than with `--config`.
pub fn decides_incremental_release(root_manifest: &Path) -> bool {
    let folder = std::env::current_dir().unwrap_or_default();
    let mut files = Walk::new(&folder).chain([PathBuf::from(root_manifest)]);
    variable("CARGO_PROFILE_RELEASE_INCREMENTAL").is_some()
        || files.any(|path| incremental_release(&path).is_some())
}

fn incremental_release(file: &Path) -> Option<bool> {
    let table: Table = std::fs::read_to_string(file).ok()?.parse().ok()?;
    table.get("profile")?.get("release")?.get("incremental")?.as_bool()
}
