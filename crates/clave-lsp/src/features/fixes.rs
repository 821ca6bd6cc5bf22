//! Code actions: the fixes that reports suggest, and showing a function after the passes.

use clave_db::Report;
use clave_ir::Span;
use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, Diagnostic};

use super::{Context, optimized};
use crate::document::Document;
use crate::failure::Answer;

/// No suggestion is more edits away from what was written.
const MOST_EDITS: usize = 3;

pub(crate) struct Fix {
    diagnostic: Diagnostic,
    span: Span,
    text: String,
}

pub(crate) fn actions(context: &Context, params: CodeActionParams) -> Answer<Vec<CodeAction>> {
    let asked = params.range;
    let mut actions = Vec::new();
    for fix in context.document.fixes.get().into_iter().flatten() {
        let faulty = fix.diagnostic.range;
        if faulty.start.line <= asked.end.line && asked.start.line <= faulty.end.line {
            actions.push(fix.action(context));
        }
    }
    actions.extend(optimized::action(context, asked.start));
    if let Some(wanted) = &params.context.only {
        let is_wanted = |kind: &CodeActionKind| {
            wanted.iter().any(|wanted| kind.as_str().starts_with(wanted.as_str()))
        };
        actions.retain(|action| action.kind.as_ref().is_some_and(is_wanted));
    }
    Ok(actions)
}

impl Fix {
    /// The fix that the help of `report` describes, if it describes one.
    pub(super) fn of(
        document: &Document,
        report: &Report,
        diagnostic: &Diagnostic,
    ) -> Option<Self> {
        let place =
            report.excerpts.first().filter(|it| it.path == document.file.uri.as_str())?.span;
        let help = report.help.as_deref()?;
        let (span, text) = if help == "replace it with a plain space" {
            (place, " ")
        } else {
            let meant = help.strip_prefix("did you mean `")?.strip_suffix("`?")?;
            (misspelling(document, place, meant)?, meant)
        };
        Some(Self { diagnostic: diagnostic.clone(), span, text: text.to_owned() })
    }

    fn action(&self, context: &Context) -> CodeAction {
        let title = match self.text.as_str() {
            " " => "Replace with a plain space".to_owned(),
            text => format!("Replace with `{text}`"),
        };
        CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![self.diagnostic.clone()]),
            edit: Some(context.edit(vec![(self.span, self.text.clone())])),
            is_preferred: Some(true),
            ..CodeAction::default()
        }
    }
}

/// The text in `place` that is nearest to `meant`. A suggestion may lack the sigil or the quotes of
/// its token, and the types at the end of an intrinsic's name.
fn misspelling(document: &Document, place: Span, meant: &str) -> Option<Span> {
    let mut nearest = None;
    for token in document.grammar().tokens(document.bytes(), place) {
        let written = document.slice(token);
        let bare = written.trim_start_matches(['@', '!', '#', '"']);
        let stem = bare.match_indices('.').nth(meant.matches('.').count());
        let stem = stem.map_or(bare, |(dot, _)| &bare[..dot]);
        let skipped = written.len() - bare.len();
        for (start, part) in [(0, &*written), (skipped, bare), (skipped, stem)] {
            let part = if meant.ends_with('"') { part } else { part.trim_end_matches('"') };
            if part.len().abs_diff(meant.len()) > MOST_EDITS {
                continue;
            }
            let distance = strsim::osa_distance(part, meant);
            let span = Span::new(start, start + part.len()).shifted(token.start);
            if distance > 0 && nearest.is_none_or(|(least, _)| distance < least) {
                nearest = Some((distance, span));
            }
        }
    }
    nearest.filter(|&(distance, _)| distance <= MOST_EDITS).map(|(_, span)| span)
}
