//! What describes a file as a whole: its version, its target and the properties of its assembly.

use clave_ir::format::{Binding, Piece};
use clave_ir::{Attr, Name, Span, Target};

use super::Loader;
use super::index::Index;
use crate::Version;
use crate::parse::{numbered_key, space};
use crate::split::kind;
use crate::syntax::{code, fault};

impl Loader<'_> {
    pub(super) fn version(&mut self, pieces: &[Piece]) {
        if let Some(number) = pieces.last().and_then(|piece| piece.kind.checked_sub(kind::VERSION))
        {
            self.tables.version = Version(number.into());
        }
        let number = Attr::int(self.tables.version.0.into());
        self.tables.bindings.insert(numbered_key(space::VERSION, 0), Binding::Attr(number));
    }

    pub(super) fn assembly_properties(&mut self, index: &Index<'_>) {
        for (position, (span, properties)) in index.assembly_properties.iter().enumerate() {
            let outcome = self.tables.set_assembly_properties(properties, position == 0, *span);
            self.report(outcome);
        }
    }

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
