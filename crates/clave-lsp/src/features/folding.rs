//! Folds: items, regions, blocks, and each run of types, metadata, attributes or aliases.

use clave_ir::Span;
use lsp_types::{FoldingRange, FoldingRangeParams};

use super::Context;
use crate::failure::Answer;
use crate::names::{Kind, Resolver, Statement};

pub(crate) fn folds(context: &Context, _: FoldingRangeParams) -> Answer<Vec<FoldingRange>> {
    let document = &*context.document;
    let text = document.bytes();
    let statements = Resolver::new(document).statements();
    let mut spans = Vec::new();
    for statement in &statements {
        context.poll()?;
        if memchr::memchr2(b'\n', b'\r', &text[statement.span.range()]).is_none() {
            continue;
        }
        spans.push(statement.span);
        if statement.has_code {
            let scan = document.scan(statement.span);
            spans.extend(scan.scopes.iter().map(|scope| scope.span));
            let blocks =
                scan.mentions.iter().filter(|it| it.kind == Kind::Block && it.is_definition());
            spans.extend(blocks.map(|block| block.extent()));
        }
    }
    let first_byte = |statement: &Statement| text[statement.span.start as usize];
    let are_alike = |one: &Statement, next: &Statement| {
        !one.has_code && !next.has_code && first_byte(one) == first_byte(next)
    };
    for run in statements.chunk_by(are_alike) {
        if let [first, .., last] = run {
            spans.push(Span { end: last.span.end, ..first.span });
        }
    }

    let mut lines = Vec::new();
    for span in spans {
        // The line of a closing brace stays in sight, since the next region may open on it.
        let closes = text[span.range()].strip_suffix(b"}").map(<[u8]>::trim_ascii_end);
        let end = span.start + closes.map_or(span.len(), <[u8]>::len) as u32;
        lines.push((document.text.line_of(span.start), document.text.line_of(end)));
    }
    lines.retain(|(start, end)| start < end);
    lines.sort_unstable();
    lines.dedup();
    let fold = |(start_line, end_line)| FoldingRange { start_line, end_line, ..Default::default() };
    Ok(lines.into_iter().map(fold).collect())
}
