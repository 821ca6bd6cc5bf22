//! What a name stands for: its type, its definition, its demangled name and its source position.
//!
//! Everything that comes from the file is put in code blocks, so none of it is taken for Markdown.

use clave_db::ReadItem;
use clave_ir::Span;
use clave_ir::lower::SourcePosition;
use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::{Context, excerpt, parsed};
use crate::document::Document;
use crate::failure::Answer;
use crate::names::{Form, Found, Kind, Resolver, Role};

const LONGEST_DEFINITION: u32 = 1000;

enum Paragraph {
    /// In the language of the document.
    Code(String),
    Plain(String),
}

pub(crate) fn hover(context: &Context, params: HoverParams) -> Answer<Option<Hover>> {
    let document = &*context.document;
    let resolver = Resolver::new(document);
    let mut offset = document.text.offset(params.text_document_position_params.position);
    let mut paragraphs = Vec::new();
    let mut range = None;
    if let Some((found, target)) = resolver.target_at(offset) {
        range = Some(document.text.range(found.mention().span));
        for definition in resolver.definitions(&target, &found.scan) {
            describe(context, &definition, &mut paragraphs)?;
            if matches!(target.kind, Kind::Value | Kind::Symbol) {
                offset = definition.mention().span.start;
            }
        }
    }
    let is_on_token =
        document.bytes().get(offset as usize).is_some_and(|it| !it.is_ascii_whitespace());
    if let Some(statement) = resolver.statement_at(offset).filter(|it| it.has_code && is_on_token) {
        let scan = resolver.scan(statement.span);
        let positions = in_item(context, offset, |item| parsed::positions(item, &scan, offset))?;
        paragraphs.extend(place(&positions));
    }
    if paragraphs.is_empty() {
        return Ok(None);
    }
    Ok(Some(Hover { contents: HoverContents::Markup(render(context, &paragraphs)), range }))
}

fn describe(context: &Context, found: &Found<'_>, paragraphs: &mut Vec<Paragraph>) -> Answer<()> {
    let document = &*context.document;
    let definition = found.mention();
    if definition.kind == Kind::Value {
        let look = |item: &ReadItem<'_>| parsed::types(item, document.grammar(), definition);
        let types = in_item(context, definition.span.start, look)?;
        let lines: Vec<_> = types.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
        paragraphs.extend((!lines.is_empty()).then(|| Paragraph::Code(lines.join("\n"))));
    }
    if definition.kind == Kind::Symbol {
        let name = String::from_utf8_lossy(&definition.name.text);
        paragraphs.extend(clave_db::demangled_in_full(&name).map(Paragraph::Plain));
    }
    let text = excerpt(document, defining_text(document, found), LONGEST_DEFINITION);
    paragraphs.push(Paragraph::Code(text));
    Ok(())
}

/// The line of a value or block, and all but the code of anything else.
fn defining_text(document: &Document, found: &Found<'_>) -> Span {
    let definition = found.mention();
    let line = document.text.line_around(definition.span.start);
    match definition.role {
        _ if definition.kind.is_local() || definition.form == Form::String => line,
        Role::Definition { extent, inner: Some(scope) } => {
            Span { end: found.scan.scopes[scope].code.unwrap_or(extent.end), ..extent }
        }
        _ => definition.extent(),
    }
}

/// What `look` finds in the item at `offset`, which is nothing if that does not read.
fn in_item<T>(
    context: &Context,
    offset: u32,
    look: impl FnOnce(&ReadItem<'_>) -> Vec<T>,
) -> Answer<Vec<T>> {
    let Some(snapshot) = &context.snapshot else { return Ok(Vec::new()) };
    Ok(snapshot.with_item_at(offset, look)?.unwrap_or_default())
}

fn place(positions: &[SourcePosition]) -> Option<Paragraph> {
    let words = |SourcePosition { file, line, column }: &SourcePosition| match column {
        0 => format!("{file}:{line}"),
        _ => format!("{file}:{line}:{column}"),
    };
    let places: Vec<_> = positions.iter().map(words).collect();
    (!places.is_empty()).then(|| Paragraph::Plain(format!("at {}", places.join("\ninlined at "))))
}

fn render(context: &Context, paragraphs: &[Paragraph]) -> MarkupContent {
    let language = match context.document.file.language {
        clave_db::Language::Llvm => "llvm",
        clave_db::Language::Mlir => "mlir",
    };
    let is_markdown = context.client.shows_markdown;
    let write = |paragraph: &Paragraph| match paragraph {
        Paragraph::Code(text) | Paragraph::Plain(text) if !is_markdown => text.clone(),
        Paragraph::Code(text) => fenced(language, text),
        Paragraph::Plain(text) => fenced("text", text),
    };
    MarkupContent {
        kind: if is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText },
        value: paragraphs.iter().map(write).collect::<Vec<_>>().join("\n\n"),
    }
}

/// The fence is longer than any in `text`, which therefore cannot end the block.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
