//! Messages for people, on standard error.

use std::fmt::{self, Write as _};
use std::io::{IsTerminal, Write as _};
use std::time::Duration;

use clave_db::{Activity, Build, Excerpt, Report, Step};
use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, Severity, SourceCode,
};

use super::snippet::{Snippet, printable};
use super::{NativeWork, Summary};

/// How many reports are shown with their source, and how many more get a line each.
const IN_FULL: usize = 20;
const IN_BRIEF: usize = 30;
/// How many functions `--explain` names that were only read or printed. A regenerated file has
/// thousands.
const RESPELLED: usize = 10;
/// A help may be all that a linker said.
const HELP_LINES: usize = 40;

pub fn reports(reports: &[Report]) {
    if reports.is_empty() {
        return;
    }
    let coloured = allows_colour(std::io::stderr().is_terminal());
    let theme =
        if coloured { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler =
        GraphicalReportHandler::new_themed(theme).with_links(false).with_wrap_lines(false);
    let mut text = String::new();
    for report in reports.iter().take(IN_FULL) {
        _ = handler.render_report(&mut text, &Rendering::new(report));
        text.push('\n');
    }
    for report in reports.iter().skip(IN_FULL).take(IN_BRIEF) {
        let place = |at: &Excerpt| {
            format!("{}:{}:{}: ", printable(at.path.as_str()), at.line(), at.column())
        };
        _ = writeln!(
            text,
            "{}{}",
            report.excerpts.first().map(place).unwrap_or_default(),
            printable(&report.message)
        );
    }
    if let Some(rest @ 1..) = reports.len().checked_sub(IN_FULL + IN_BRIEF) {
        _ = writeln!(text, "and {rest} more; --message-format json lists them all");
    }
    say(&text);
}

/// A line for each thing that LLVM compiles in Cranelift's place.
pub fn explain_refusals(refusals: &[clave_db::Refusal]) {
    for refusal in refusals {
        let subject = refusal.item.as_deref().unwrap_or("the module").escape_debug();
        say(&format!("{subject}: compiled by LLVM ({})\n", refusal.construct.escape_debug()));
    }
}

/// A line per function. Those that were only read or printed come last, and are counted if there
/// are many.
pub fn explain(activity: &[Activity]) {
    let is_respelled = |activity: &&Activity| {
        activity.steps.iter().all(|step| matches!(step, Step::Read | Step::Print))
    };
    let explained = activity.iter().filter(|activity| activity.reason.is_some());
    let (respelled, changed): (Vec<_>, Vec<_>) = explained.partition(is_respelled);
    let listed = changed.iter().chain(respelled.iter().take(RESPELLED));
    let mut text: String = listed.map(|activity| format!("{activity}\n")).collect();
    if let Some(rest @ 1..) = respelled.len().checked_sub(RESPELLED) {
        _ = writeln!(text, "and {rest} more that were only read or printed");
    }
    say(&text);
}

/// One line on what ran, what was reused and how long it took.
pub fn summary(build: &Build, native: Option<NativeWork>, time: Duration) {
    let ms = time.as_secs_f64() * 1e3;
    say(&match build.reports.iter().filter(|report| report.is_error()).count() {
        0 => format!("{}\n", Summary::new(build, native, time)),
        1 => format!("failed with 1 error in {ms:.1} ms\n"),
        errors => format!("failed with {errors} errors in {ms:.1} ms\n"),
    });
}

pub fn allows_colour(is_terminal: bool) -> bool {
    is_terminal && crate::environment::variable("NO_COLOR").is_none()
}

pub fn say(text: &str) {
    // With standard error gone there is nobody left to tell.
    _ = std::io::stderr().write_all(text.as_bytes());
}

/// A report as miette wants it. That shows one file per diagnostic, so places in other files become
/// related ones.
#[derive(Debug)]
struct Rendering<'a> {
    report: &'a Report,
    is_note: bool,
    snippet: Option<Snippet>,
    other_files: Vec<Rendering<'a>>,
}

impl<'a> Rendering<'a> {
    fn new(report: &'a Report) -> Self {
        // In a file that is not text, each place has words of its own.
        let are_together = |left: &Excerpt, right: &Excerpt| {
            left.path == right.path && left.source == right.source
        };
        let mut snippets = report.excerpts.chunk_by(are_together).map(Snippet::new);
        let note = |snippet| Self {
            report,
            is_note: true,
            snippet: Some(snippet),
            other_files: Vec::new(),
        };
        Self {
            report,
            is_note: false,
            snippet: snippets.next(),
            other_files: snippets.map(note).collect(),
        }
    }
}

impl fmt::Display for Rendering<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&printable(if self.is_note {
            "the other place"
        } else {
            &self.report.message
        }))
    }
}

impl std::error::Error for Rendering<'_> {}

impl Diagnostic for Rendering<'_> {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        if self.is_note { None } else { Some(Box::new(self.report.code)) }
    }

    fn severity(&self) -> Option<Severity> {
        Some(match (self.is_note, self.report.is_error()) {
            (true, _) => Severity::Advice,
            (_, true) => Severity::Error,
            _ => Severity::Warning,
        })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        if self.is_note {
            return None;
        }
        let lines = self.report.help.as_deref()?.lines().take(HELP_LINES);
        Some(Box::new(lines.map(printable).collect::<Vec<_>>().join("\n")))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.snippet.as_ref().map(|snippet| snippet as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.snippet.as_ref().map(|snippet| Box::new(snippet.labels.iter().cloned()) as _)
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn Diagnostic> + '_>> {
        Some(Box::new(self.other_files.iter().map(|other| other as _)))
    }
}
