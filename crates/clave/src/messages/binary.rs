//! Errors in a file that is not text at all. Quoting it would fill the terminal with noise.

use std::borrow::Cow;

use clave_db::{Excerpt, Report};
use clave_ir::Diagnostic;

/// How many bytes at the start of a file decide.
const SAMPLE: usize = 1024;

/// How the binary files start that a reader knows, and has its own words for: objects, archives
/// and UTF-16.
const KNOWN: [&[u8]; 4] = [b"\x7fELF", b"!<", b"\xff\xfe", b"\xfe\xff"];

/// `reports`, with one short error in place of all those about each binary file.
pub fn condensed(reports: &[Report]) -> Cow<'_, [Report]> {
    if !reports.iter().any(is_about_binary) {
        return reports.into();
    }
    let mut condensed = Vec::new();
    for report in reports {
        if !is_about_binary(report) {
            condensed.push(report.clone());
            continue;
        }
        let Excerpt { path, source, .. } = &report.excerpts[0];
        if source.is_empty() || KNOWN.iter().any(|start| source.starts_with(start)) {
            let message = format!("`{path}`: {}", report.message);
            condensed.push(Report { message, excerpts: Vec::new(), ..report.clone() });
            continue;
        }
        let message = format!("`{path}` is binary, and not LLVM IR or MLIR");
        let help = "clave reads text in UTF-8, LLVM's bitcode and its own bytecode";
        let error = Report::unlocated(Diagnostic::error("clave::file", message).help(help));
        if condensed.last() != Some(&error) {
            condensed.push(error);
        }
    }
    condensed.into()
}

fn is_about_binary(report: &Report) -> bool {
    let Some(excerpt) = report.excerpts.first() else { return false };
    // A fault of bitcode or bytecode as a whole has nothing to quote.
    if excerpt.source.is_empty() {
        return true;
    }
    let sample = &excerpt.source[..excerpt.source.len().min(SAMPLE)];
    let is_odd = |byte: &&u8| byte.is_ascii_control() && !b"\t\n\r\x1b".contains(byte);
    report.is_error() && sample.iter().filter(is_odd).count() > 2 + sample.len() / 32
}
