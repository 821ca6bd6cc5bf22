//! The outline: what the file defines, with the blocks and symbols inside each.

use clave_ir::Span;
use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, Location, SymbolInformation,
    SymbolKind,
};

use super::{Context, spelling};
use crate::document::Document;
use crate::failure::Answer;
use crate::names::{Kind, Mention, Resolver};

/// Deeper symbols are listed at this level, since editors read the tree by recursion.
const DEEPEST: usize = 16;

pub(crate) fn outline(
    context: &Context,
    _: DocumentSymbolParams,
) -> Answer<DocumentSymbolResponse> {
    let document = &*context.document;
    let mut tree = Tree::default();
    for statement in Resolver::new(document).statements() {
        context.poll()?;
        let definitions = if statement.has_code {
            document.scan(statement.span).mentions
        } else {
            let dialects = &document.file.dialects;
            Vec::from_iter(document.grammar().heading(document.bytes(), statement.span, dialects))
        };
        for definition in definitions.iter().filter(|it| is_listed(document, it)) {
            tree.add(definition.extent(), symbol(document, definition));
        }
    }
    tree.close_to(0);
    if context.client.nests_symbols {
        return Ok(tree.roots.into());
    }
    let mut flat = Vec::new();
    flatten(document, tree.roots, None, &mut flat);
    Ok(flat.into())
}

/// Numbered metadata and locations are left out. A file with debug information has more of them
/// than of all else together.
fn is_listed(document: &Document, mention: &Mention<'_>) -> bool {
    let is_location = || {
        let rest = document.bytes()[mention.span.end as usize..].trim_ascii_start();
        rest.strip_prefix(b"=").is_some_and(|value| value.trim_ascii_start().starts_with(b"loc("))
    };
    mention.is_definition()
        && match mention.kind {
            Kind::Value => false,
            Kind::Metadata => mention.name.number.is_none(),
            Kind::Attribute => !is_location(),
            Kind::Block | Kind::Symbol | Kind::Type | Kind::Comdat => true,
        }
}

#[expect(deprecated, reason = "the type has a field that the protocol has given up")]
fn symbol(document: &Document, definition: &Mention<'_>) -> DocumentSymbol {
    let is_symbol = definition.kind == Kind::Symbol;
    let name = str::from_utf8(&definition.name.text).ok().filter(|_| is_symbol);
    DocumentSymbol {
        name: spelling(document, definition),
        detail: name.and_then(clave_db::demangled_in_full),
        kind: symbol_kind(document, definition),
        tags: None,
        deprecated: None,
        range: document.text.range(definition.extent()),
        selection_range: document.text.range(definition.span),
        children: None,
    }
}

fn symbol_kind(document: &Document, definition: &Mention<'_>) -> SymbolKind {
    let before = document.slice(Span { end: definition.span.start, ..definition.extent() });
    let word = before.split([' ', '(']).next().unwrap_or_default().trim_matches('"');
    match definition.kind {
        Kind::Symbol if matches!(word, "define" | "declare") || word.ends_with("func") => {
            SymbolKind::FUNCTION
        }
        Kind::Symbol if word.ends_with("module") => SymbolKind::MODULE,
        Kind::Symbol | Kind::Value => SymbolKind::VARIABLE,
        Kind::Block => SymbolKind::KEY,
        Kind::Type => SymbolKind::STRUCT,
        Kind::Attribute | Kind::Metadata => SymbolKind::PROPERTY,
        Kind::Comdat => SymbolKind::PACKAGE,
    }
}

/// Nests symbols, which come in the order of the text, by their extents.
#[derive(Default)]
struct Tree {
    roots: Vec<DocumentSymbol>,
    open: Vec<(Span, DocumentSymbol)>,
}

impl Tree {
    fn add(&mut self, extent: Span, symbol: DocumentSymbol) {
        let holds =
            |(outer, _): &&(Span, _)| outer.start <= extent.start && extent.end <= outer.end;
        self.close_to(self.open.iter().take(DEEPEST).take_while(holds).count());
        self.open.push((extent, symbol));
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some((_, symbol)) = self.open.pop()
        {
            match self.open.last_mut() {
                Some((_, parent)) => parent.children.get_or_insert_default().push(symbol),
                None => self.roots.push(symbol),
            }
        }
    }
}

#[expect(deprecated, reason = "the type has a field that the protocol has given up")]
fn flatten(
    document: &Document,
    symbols: Vec<DocumentSymbol>,
    container: Option<&str>,
    flat: &mut Vec<SymbolInformation>,
) {
    for DocumentSymbol { name, kind, range, children, .. } in symbols {
        flat.push(SymbolInformation {
            name: name.clone(),
            kind,
            tags: None,
            deprecated: None,
            location: Location::new(document.file.uri.clone(), range),
            container_name: container.map(str::to_owned),
        });
        flatten(document, children.unwrap_or_default(), Some(&name), flat);
    }
}
