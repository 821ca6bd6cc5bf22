//! The names of MLIR.

mod patterns;
mod statement;

use clave_ir::format::Piece;
use clave_ir::{Dialects, Span};
use clave_mlir::tokens;

use super::{Form, Grammar, Kind, Mention, Name, Scan, quoted_as_typed};

pub(super) struct Mlir;

impl Grammar for Mlir {
    fn scan<'a>(&self, text: &'a [u8], statement: Span, dialects: &Dialects) -> Scan<'a> {
        statement::scan(text, statement, dialects)
    }

    fn heading<'a>(
        &self,
        text: &'a [u8],
        header: Span,
        dialects: &Dialects,
    ) -> Option<Mention<'a>> {
        let mut mentions = self.scan(text, header, dialects).mentions.into_iter();
        mentions.find(|found| found.is_definition() && found.scope == 0 && !found.kind.is_local())
    }

    fn statements(&self, text: &[u8], piece: &Piece) -> Option<Vec<Span>> {
        // Nothing in the file can name its outermost module, and resources hold no names.
        tokens::is_envelope(piece.kind).then(|| Vec::from_iter(module_attributes(text, piece.span)))
    }

    fn tokens(&self, text: &[u8], span: Span) -> Vec<Span> {
        tokens::tokens(text, span).collect()
    }

    fn meanings(&self, kind: Kind) -> &'static [Kind] {
        match kind {
            Kind::Value => &[Kind::Value],
            Kind::Block => &[Kind::Block],
            Kind::Symbol => &[Kind::Symbol],
            Kind::Type => &[Kind::Type],
            Kind::Attribute => &[Kind::Attribute],
            Kind::Metadata | Kind::Comdat => &[],
        }
    }

    fn sigil(&self, kind: Kind) -> char {
        match kind {
            Kind::Value => '%',
            Kind::Block => '^',
            Kind::Symbol | Kind::Comdat => '@',
            Kind::Type => '!',
            Kind::Attribute | Kind::Metadata => '#',
        }
    }

    fn name<'a>(&self, raw: &'a [u8]) -> Name<'a> {
        Name { text: tokens::unquoted(raw), number: None }
    }

    fn respell(&self, old: &Mention<'_>, new: &Name<'_>) -> Result<String, &'static str> {
        if old.kind == Kind::Symbol {
            let spelled = quoted_as_typed(&new.text).unwrap_or_else(|| tokens::spell(&new.text));
            let lacks_quotes = old.form == Form::String && !spelled.starts_with('"');
            return Ok(if lacks_quotes { format!("\"{spelled}\"") } else { spelled });
        }
        if !tokens::is_suffix(&new.text) {
            return Err("a name is a number, or a letter or one of `$._-` and then also digits");
        }
        if !old.kind.is_local() && new.text.contains(&b'.') {
            return Err("names with a dot belong to dialects");
        }
        Ok(String::from_utf8_lossy(&new.text).into_owned())
    }
}

/// The `attributes {..}` of a module's `header`, without the brace that opens its region.
fn module_attributes(text: &[u8], header: Span) -> Option<Span> {
    let mut spans = tokens::tokens(text, header);
    if !text[spans.next()?.range()].ends_with(b"module") {
        return None;
    }
    let keyword = spans.find(|span| text[span.range()] == *b"attributes")?;
    Some(Span { start: keyword.start, end: spans.last()?.start })
}
