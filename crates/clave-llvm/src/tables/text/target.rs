//! The triple and the data layout.

use clave_ir::{DataLayout, Name, Target};

use super::Loader;
use super::index::Index;
use crate::syntax::{code, fault};

impl Loader<'_> {
    pub(super) fn target(&mut self, index: &Index<'_>, chosen: Option<Target>) {
        for &(word, span) in &index.settings {
            let Some(value) = self.read(span, |parser| parser.string().map(Name::new)) else {
                continue;
            };
            match word {
                "triple" => self.tables.target.triple = Some(value),
                "source_filename" => self.tables.target.source = Some(value),
                _ => {
                    self.tables.target.layout = Some(value);
                    let layout = DataLayout::parse(&value.text()).map_err(|component| {
                        fault(
                            code::SYNTAX,
                            span,
                            format!("`{component}` makes no sense in a data layout"),
                        )
                    });
                    self.tables.layout = self.report(layout).unwrap_or_default();
                }
            }
        }
        let target = self.tables.target;
        let own = target.triple.map(|triple| Target::parse(&triple.text()));
        if target.layout.is_none_or(|text| text.bytes().is_empty()) {
            self.tables.layout = chosen.or(own).and_then(Target::layout).unwrap_or_default();
        }
    }
}
