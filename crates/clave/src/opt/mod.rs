//! `clave opt`: a filter that takes the flags of `opt` and `mlir-opt`.

mod dumps;
mod expectations;
mod flags;
mod parameters;
mod pipeline;

use std::io::IsTerminal;

use bytes::Bytes;
use camino::{Utf8Path, Utf8PathBuf};
use clave_db::{Database, Encoding, Language, Report};
use clave_ir::Diagnostic;
use flags::Flags;

use crate::files::{self, Input, STANDARD_INPUT};
use crate::messages::Messages;
use crate::{Status, Tool};

/// An error is a wrong call.
pub fn run(tool: &Tool, arguments: &[String], messages: Messages) -> Result<Status, Diagnostic> {
    let mut flags = Flags::parse(tool, arguments)?;
    if flags.wants_help {
        return Ok(messages.outcome(files::write_standard_output(flags::help(tool).as_bytes())));
    }
    let (name, input) = Input::named(flags.input.as_deref().unwrap_or(STANDARD_INPUT.into()), 0);
    let text = match input.read() {
        Ok(text) => text,
        Err(error) => return Ok(messages.outcome(Err(error))),
    };
    let kind = kind_of(&flags, &name, &text);
    if kind.0 == Language::Llvm && !flags.writes_text && !flags.discards_output {
        let is_piped = flags.output.as_ref().is_none_or(|path| path == STANDARD_INPUT);
        if is_piped && !flags.forces_output && std::io::stdout().is_terminal() {
            let error = Diagnostic::error("clave::usage", "bitcode is not written to a terminal");
            return Ok(messages.outcome(Err(error.help("add -S for text, or name a file with -o"))));
        }
        flags.options.encoding = Some(Encoding::Bitcode);
    }
    let mut outputs = Vec::new();
    let mut status = Status::Success;
    let parts = flags
        .split_marker
        .as_ref()
        .map_or_else(|| vec![text.clone()], |marker| split(&text, marker));
    for part in parts {
        let (output, reports) = optimize(&flags, &name, kind, part);
        messages.reports(&reports);
        if reports.iter().any(Report::is_error) {
            status = Status::Failure;
        }
        outputs.push(output);
    }
    // Like the originals, it prints the parts that are fine. Unlike them, it never replaces a file
    // after an error.
    let output = match &outputs[..] {
        [only] => only.clone(),
        _ => {
            outputs.join(format!("{}\n", flags.split_marker.unwrap_or_default()).as_bytes()).into()
        }
    };
    let written = match flags.output.filter(|path: &Utf8PathBuf| path != STANDARD_INPUT) {
        _ if flags.discards_output => Ok(()),
        Some(path) if status == Status::Success => {
            files::write_file(&path, &output, false).map(drop)
        }
        Some(_) => Ok(()),
        None => files::write_standard_output(&output),
    };
    Ok(if status == Status::Success { messages.outcome(written) } else { status })
}

/// What the input holds. Text with no extension to go by is in the language of the flags.
fn kind_of(flags: &Flags, name: &Utf8Path, text: &[u8]) -> (Language, Encoding) {
    match (clave_db::identify(name, text), flags.language) {
        ((_, Encoding::Text), Some(language)) if Language::of_path(name).is_none() => {
            (language, Encoding::Text)
        }
        (kind, _) => kind,
    }
}

/// The output for one part of the input, which is empty after an error, and what there is to
/// report.
fn optimize(
    flags: &Flags,
    name: &Utf8Path,
    kind: (Language, Encoding),
    text: Bytes,
) -> (Bytes, Vec<Report>) {
    let mut database = Database::new(flags.options.clone());
    database.set_source_as(name, kind, text.clone());
    let mut build = database.build().expect("nothing cancels this build");
    if build.is_ok() {
        dumps::write(&mut database, flags, build.outputs[0].language);
    }
    // The originals skip such functions without a word, and scripts compare standard error too.
    build.reports.retain(|report| report.code != "clave::optnone");
    if flags.checks_expectations {
        build.reports = expectations::unmet(name, &text, build.reports);
    }
    std::mem::forget(database);
    (build.outputs.pop().map(|output| output.bytes).unwrap_or_default(), build.reports)
}

/// The parts between the lines that hold `marker`. Each starts with enough empty lines to keep its
/// line numbers.
fn split(text: &Bytes, marker: &str) -> Vec<Bytes> {
    let mut parts = vec![Vec::new()];
    for (line, number) in text.split_inclusive(|&byte| byte == b'\n').zip(1..) {
        match parts.last_mut() {
            Some(part) if line.trim_ascii() != marker.as_bytes() => part.extend_from_slice(line),
            _ => parts.push(vec![b'\n'; number]),
        }
    }
    parts.into_iter().map(Bytes::from).collect()
}
