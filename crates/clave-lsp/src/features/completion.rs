//! Completes the names that can be seen from the cursor.

use clave_ir::Span;
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionParams, CompletionTextEdit,
    TextEdit,
};

use super::{Context, excerpt, spelling};
use crate::document::Document;
use crate::failure::Answer;
use crate::names::{Form, Kind, Mention, Resolver, Role, Scan};

/// With more, the editor is told to ask again as the name grows.
const MOST_ITEMS: usize = 200;
const LONGEST_DETAIL: u32 = 100;

/// What may be written at the cursor.
struct Wanted<'a> {
    kinds: &'a [Kind],
    prefix: &'a [u8],
    /// The text that an item replaces.
    span: Span,
}

pub(crate) fn complete(context: &Context, params: CompletionParams) -> Answer<CompletionList> {
    let document = &*context.document;
    let resolver = Resolver::new(document);
    let offset = document.text.offset(params.text_document_position.position);
    let Some(statement) = resolver.statement_at(offset) else {
        return Ok(CompletionList::default());
    };
    let scan = resolver.scan(statement.span);
    let at_cursor = scan.mention_at(offset).filter(|&it| scan.mentions[it].span.start < offset);
    let Some(index) = at_cursor else {
        let span = Span { start: offset, end: offset };
        let wanted = Wanted { kinds: &[Kind::Value], prefix: &[], span };
        let before = document.bytes()[..offset as usize].last();
        let is_free = before.is_some_and(|byte| b" \t,([".contains(byte));
        let scopes: Vec<_> = scan.outward(scan.scope_at(offset)).filter(|_| is_free).collect();
        return Ok(list(document, &wanted, locals(&scan, &scopes, &wanted)));
    };

    let mention = &scan.mentions[index];
    if mention.form != Form::Sigil {
        return Ok(CompletionList::default());
    }
    let typed = &document.bytes()[mention.span.start as usize + 1..offset as usize];
    let kinds = match mention.kind {
        Kind::Block => &[Kind::Block],
        kind => resolver.grammar.meanings(kind),
    };
    let span = Span { end: offset, ..mention.span };
    let wanted = Wanted { kinds, prefix: typed.strip_prefix(b"\"").unwrap_or(typed), span };
    if mention.role == Role::Member {
        let Some((owner, scope)) = resolver.members(&scan, index - 1) else {
            return Ok(CompletionList::default());
        };
        return Ok(list(document, &wanted, locals(&owner, &[scope], &wanted)));
    }
    let scopes: Vec<_> = scan.outward(mention.scope).collect();
    let found = locals(&scan, &scopes, &wanted).chain(globals(document, &wanted));
    Ok(list(document, &wanted, found))
}

fn locals<'a>(
    scan: &Scan<'a>,
    scopes: &[usize],
    wanted: &Wanted<'_>,
) -> impl Iterator<Item = Mention<'a>> {
    let fits = move |it: &&Mention<'_>| {
        // A branch cannot leave its region.
        let seen = if it.kind == Kind::Block { &scopes[..scopes.len().min(1)] } else { scopes };
        it.is_definition()
            && wanted.kinds.contains(&it.kind)
            && it.name.text.starts_with(wanted.prefix)
            && seen.contains(&it.scope)
    };
    scan.mentions.iter().filter(fits).cloned()
}

fn globals<'a>(document: &'a Document, wanted: &Wanted<'_>) -> impl Iterator<Item = Mention<'a>> {
    let kinds = wanted.kinds.iter().filter(|kind| !kind.is_local());
    let headings = kinds.flat_map(|&kind| document.index().starting_with(kind, wanted.prefix));
    headings.map(|heading| heading.mention(&document.layout().pieces))
}

fn list<'a>(
    document: &Document,
    wanted: &Wanted<'_>,
    definitions: impl Iterator<Item = Mention<'a>>,
) -> CompletionList {
    let range = document.text.range(wanted.span);
    let mut seen = rustc_hash::FxHashSet::default();
    let mut items = Vec::new();
    for definition in definitions {
        let label = spelling(document, &definition);
        if definition.span.start == wanted.span.start || !seen.insert(label.clone()) {
            continue;
        }
        if items.len() == MOST_ITEMS {
            return CompletionList { is_incomplete: true, items };
        }
        let line = document.text.line_around(definition.span.start);
        let is_quoted = document.bytes()[wanted.span.range()].contains(&b'"');
        items.push(CompletionItem {
            kind: Some(item_kind(definition.kind)),
            detail: Some(excerpt(document, line, LONGEST_DETAIL)),
            filter_text: (!is_quoted && label.contains('"')).then(|| label.replace('"', "")),
            text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, label.clone()))),
            label,
            ..CompletionItem::default()
        });
    }
    CompletionList { is_incomplete: false, items }
}

fn item_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Value => CompletionItemKind::VARIABLE,
        Kind::Block => CompletionItemKind::REFERENCE,
        Kind::Symbol => CompletionItemKind::FUNCTION,
        Kind::Type => CompletionItemKind::STRUCT,
        Kind::Attribute | Kind::Metadata => CompletionItemKind::PROPERTY,
        Kind::Comdat => CompletionItemKind::MODULE,
    }
}
