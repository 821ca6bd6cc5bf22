//! The triple and the data layout.

use clave_ir::{Name, Span, Target};

use super::Loader;
use super::index::Index;
use crate::syntax::{code, fault};

impl Loader<'_> {
    pub(super) fn target(&mut self, index: &Index<'_>, chosen: Option<Target>) {
        let mut layout_span = Span::default();
        for &(word, span) in &index.settings {
            let Some(value) = self.read(span, |parser| parser.string().map(Name::new)) else {
                continue;
            };
            match word {
                "triple" => self.tables.target.triple = Some(value),
                "source_filename" => self.tables.target.source = Some(value),
                _ => {
                    self.tables.target.layout = Some(value);
                    layout_span = span;
                }
            }
        }
        let settled = self.tables.settle_layout(chosen);
        self.report(settled.map_err(|message| fault(code::SYNTAX, layout_span, message)));
    }
}
