//! The names of LLVM IR.

mod operands;
mod statement;

use clave_ir::format::Piece;
use clave_ir::{Dialects, Span};
use clave_llvm::tokens;

use super::{Form, Grammar, Kind, Mention, Name, Role, Scan, quoted_as_typed};

pub(super) struct Llvm;

impl Grammar for Llvm {
    fn scan<'a>(&self, text: &'a [u8], statement: Span, dialects: &Dialects) -> Scan<'a> {
        statement::scan(text, statement, self.heading(text, statement, dialects))
    }

    fn heading<'a>(&self, text: &'a [u8], header: Span, _: &Dialects) -> Option<Mention<'a>> {
        let mut spans = tokens::tokens(text, header);
        let first = spans.next()?;
        let span = match &text[first.range()] {
            b"define" | b"declare" => spans.find(|span| text[span.range()].starts_with(b"@"))?,
            b"attributes" => spans.next()?,
            _ if text[spans.next()?.range()] == *b"=" => first,
            _ => return None,
        };
        let (&sigil, raw) = text[span.range()].split_first()?;
        let kind = match sigil {
            b'@' => Kind::Symbol,
            b'%' => Kind::Type,
            b'#' => Kind::Attribute,
            b'!' => Kind::Metadata,
            b'$' => Kind::Comdat,
            _ => return None,
        };
        let role = Role::Definition { extent: header, inner: None };
        Some(Mention { span, kind, name: self.name(raw), form: Form::Sigil, role, scope: 0 })
    }

    fn statements(&self, text: &[u8], piece: &Piece) -> Option<Vec<Span>> {
        tokens::holds_statements(piece.kind).then(|| tokens::statements(text, piece.span).collect())
    }

    fn tokens(&self, text: &[u8], span: Span) -> Vec<Span> {
        tokens::tokens(text, span).collect()
    }

    fn meanings(&self, kind: Kind) -> &'static [Kind] {
        match kind {
            Kind::Value => &[Kind::Value, Kind::Block, Kind::Type],
            Kind::Block => &[Kind::Block, Kind::Value],
            Kind::Type => &[Kind::Type, Kind::Value, Kind::Block],
            Kind::Symbol => &[Kind::Symbol],
            Kind::Attribute => &[Kind::Attribute],
            Kind::Metadata => &[Kind::Metadata],
            Kind::Comdat => &[Kind::Comdat],
        }
    }

    fn sigil(&self, kind: Kind) -> char {
        match kind {
            Kind::Value | Kind::Block | Kind::Type => '%',
            Kind::Symbol => '@',
            Kind::Attribute => '#',
            Kind::Metadata => '!',
            Kind::Comdat => '$',
        }
    }

    fn name<'a>(&self, raw: &'a [u8]) -> Name<'a> {
        let raw = raw.trim_ascii_start();
        let digits = Some(raw).filter(|raw| raw.first().is_some_and(u8::is_ascii_digit));
        match digits.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok()) {
            Some(number) if raw[0] == b'0' => Name::numbered(number),
            number => Name { text: tokens::unquoted(raw), number },
        }
    }

    fn respell(&self, old: &Mention<'_>, new: &Name<'_>) -> Result<String, &'static str> {
        let is_reserved = old.name.text.starts_with(b"llvm.") || new.text.starts_with(b"llvm.");
        if is_reserved && matches!(old.kind, Kind::Symbol | Kind::Metadata) {
            return Err("a name that starts with `llvm.` has a meaning, so none can come or go");
        }
        let has_only_numbers =
            old.kind == Kind::Attribute || old.kind == Kind::Metadata && old.name.number.is_some();
        let spelled = String::from_utf8_lossy(&tokens::spell(&new.text)).into_owned();
        match new.number {
            Some(number) if has_only_numbers => Ok(number.to_string()),
            None if has_only_numbers => Err("this can only have a number"),
            Some(_) => Err("numbers must rise through the text, so choose a name"),
            None if new.text.contains(&0) => Err("a name cannot hold a zero byte"),
            None if old.kind == Kind::Metadata && spelled.starts_with('"') => {
                Err("the name of metadata has only letters, digits and `-$._`")
            }
            None => Ok(quoted_as_typed(&new.text).unwrap_or(spelled)),
        }
    }
}
