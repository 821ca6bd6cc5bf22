//! Finds what an item is called, without reading it.

use std::borrow::Cow;

use clave_ir::{Dialects, Name, Span, Spelling, Traits};

use crate::scanner::Scanner;
use crate::syntax::catalog;

/// The symbol that an item defines or declares.
pub(super) struct Heading {
    pub name: Name,
    pub span: Span,
    /// Whether other files cannot name it.
    pub is_local: bool,
}

#[derive(Default)]
struct Clues<'a> {
    name: Option<(Cow<'a, [u8]>, Span)>,
    is_private: bool,
    has_local_linkage: bool,
    has_value: bool,
}

/// The heading of the item that starts with `text`, unless it defines no symbol.
pub(super) fn heading(text: &[u8], has_code: bool, dialects: &Dialects) -> Option<Heading> {
    let mut scanner = Scanner::new(text, 0);
    let is_generic = scanner.peek() == b'"';
    let kind = catalog().find(&scanner.key("").ok()?, dialects);
    // These lists are variables in LLVM IR.
    if let Some(list @ ("global_ctors" | "global_dtors")) =
        kind.and_then(|kind| kind.name.strip_prefix("llvm.mlir."))
    {
        let name = Name::new(format!("llvm.{list}"));
        return Some(Heading { name, span: scanner.span_from(0), is_local: false });
    }
    if kind.is_some_and(|kind| !kind.defines_symbol()) {
        return None;
    }
    let clues = if is_generic { generic_clues(scanner) } else { custom_clues(scanner) };
    let is_local = kind.is_some_and(|kind| match kind.name {
        "llvm.comdat" => true,
        _ if kind.spelling == Spelling::Llvm => clues.has_local_linkage,
        _ if kind.opcode.is(Traits::FUNCTION) => clues.is_private && has_code,
        "memref.global" => clues.is_private && clues.has_value,
        _ => clues.is_private,
    });
    clues.name.map(|(name, span)| Heading { name: Name::new(name), span, is_local })
}

fn custom_clues(mut scanner: Scanner<'_>) -> Clues<'_> {
    let mut clues = Clues::default();
    while let Ok(word) = scanner.key("") {
        clues.is_private |= *word == *b"private";
        clues.has_local_linkage |= matches!(&*word, b"private" | b"internal");
    }
    let start = scanner.position();
    clues.name = scanner.symbol_name().ok().map(|name| (name, scanner.span_from(start)));
    if scanner.eat(":") {
        scanner.advance(scanner.token_length());
        clues.has_value = (!scanner.is_at("<") || scanner.balanced().is_ok()) && scanner.is_at("=");
    }
    clues
}

/// Looks at the entries of the operation's own properties and attributes, which stand inside one
/// brace and nothing else.
fn generic_clues(mut scanner: Scanner<'_>) -> Clues<'_> {
    let mut clues = Clues::default();
    let mut depth = 0isize;
    let mut starts_entry = false;
    while !scanner.at_end() {
        if std::mem::take(&mut starts_entry)
            && let Ok(key) = scanner.key("")
        {
            clues.has_value |= *key == *b"initial_value";
            let has_value = scanner.eat("=");
            let start = scanner.position();
            let mut value = scanner.clone();
            match &*key {
                b"sym_name" if has_value => {
                    clues.name = value.string().ok().map(|name| (name, value.span_from(start)))
                }
                b"sym_visibility" => clues.is_private = value.is_at("\"private\""),
                b"linkage" if value.eat("#llvm.linkage") && value.eat("<") => {
                    clues.has_local_linkage =
                        value.key("").is_ok_and(|word| matches!(&*word, b"private" | b"internal"));
                }
                _ => {}
            }
            continue;
        }
        let token = scanner.advance(scanner.token_length());
        depth += match token {
            b"{" => 1,
            b"}" => -1,
            b"(" | b"[" => 2,
            b")" | b"]" => -2,
            _ => 0,
        };
        starts_entry = depth == 1 && matches!(token, b"{" | b",");
    }
    clues
}
