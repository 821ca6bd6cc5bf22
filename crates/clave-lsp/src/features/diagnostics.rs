//! The database's reports, as the protocol's diagnostics.

use clave_db::{Cancelled, Report, Snapshot};
use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString};

use super::fixes::Fix;
use crate::document::Document;

/// Checks `document`, and leaves the fixes with it.
pub(crate) fn check(
    document: &Document,
    snapshot: &Snapshot,
) -> Result<Vec<Diagnostic>, Cancelled> {
    let reports = snapshot.check()?.reports;
    let diagnostics: Vec<_> = reports.iter().map(|report| diagnostic(document, report)).collect();
    let pairs = reports.iter().zip(&diagnostics);
    let fixes = pairs.filter_map(|(report, diagnostic)| Fix::of(document, report, diagnostic));
    document.fixes.get_or_init(|| fixes.collect());
    // A reader that has panicked would do so again, and its report is the better one.
    if reports.iter().all(|report| report.code != "clave::internal") {
        document.adopt_pieces(snapshot.pieces()?);
    }
    Ok(diagnostics)
}

fn diagnostic(document: &Document, report: &Report) -> Diagnostic {
    let span = report.excerpts.first().map(|excerpt| excerpt.span).unwrap_or_default();
    let mut related = Vec::new();
    for excerpt in report.excerpts.iter().skip(1) {
        let message = if excerpt.label.is_empty() { "here" } else { &excerpt.label };
        let location = document.location(excerpt.span);
        related.push(DiagnosticRelatedInformation { location, message: message.to_owned() });
    }
    let severity =
        if report.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
    let message = match &report.help {
        Some(help) => format!("{}\nhelp: {help}", report.message),
        None => report.message.clone(),
    };
    Diagnostic {
        range: document.text.range(span),
        severity: Some(severity),
        code: Some(NumberOrString::String(report.code.to_owned())),
        source: Some("clave".to_owned()),
        message,
        related_information: (!related.is_empty()).then_some(related),
        ..Diagnostic::default()
    }
}
