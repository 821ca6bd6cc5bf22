//! What comes before the items: the target, module assembly, types and comdats.

use clave_ir::format::Hole;
use clave_ir::{Attr, Name, TypeKind, key};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Writer;
use crate::print::Text;
use crate::syntax::spelling::{push_name, push_string};
use crate::tables::ModuleAssembly;

impl Writer<'_> {
    pub(super) fn preamble(&mut self) {
        self.target();
        self.module_assembly();
        self.types();
        self.comdats();
    }

    /// Each setting comes from the first file that has it.
    pub(super) fn target(&mut self) {
        let source = self.files.iter().find_map(|file| file.tables.target.source);
        let layout = self.assembly.files.iter().find_map(|tables| tables.layout_text());
        let triple = self.assembly.files.iter().find_map(|tables| tables.triple());
        let settings = [
            ("source_filename = ", source.map(Name::bytes)),
            ("target datalayout = ", layout.map(Name::bytes)),
            (
                "target triple = ",
                self.assembly.target.map(str::as_bytes).or(triple.map(Name::bytes)),
            ),
        ];
        let mut text = Text::default();
        for (prefix, value) in
            settings.into_iter().filter_map(|(prefix, value)| Some((prefix, value?)))
        {
            text.push(prefix);
            text.string(value);
            text.byte(b'\n');
        }
        self.section(&text);
    }

    pub(super) fn module_assembly(&mut self) {
        if self.files.iter().any(|file| !file.tables.assembly.is_empty()) {
            self.blank_line();
        }
        for file in &self.files {
            match &file.tables.assembly {
                ModuleAssembly::Quoted(lines) => {
                    for line in lines {
                        self.output.extend_from_slice(b"module asm ");
                        self.output.extend_from_slice(line);
                        self.output.push(b'\n');
                    }
                }
                plain => {
                    for line in plain.lines() {
                        self.output.extend_from_slice(b"module asm ");
                        push_string(&mut self.output, &line);
                        self.output.push(b'\n');
                    }
                }
            }
        }
    }

    pub(super) fn types(&mut self) {
        let mut text = Text::default();
        // The files list their own types. Those of other formats are found only in the holes.
        if self.files.len() < self.assembly.files.len() && self.spellings.units.is_none() {
            for &(_, hole) in self.assembly.items.iter().flat_map(|item| &item.printed.holes) {
                match hole {
                    Hole::Type(ty) => text.ty(ty),
                    Hole::Attributes(group) => text.attributes(group),
                    _ => {}
                }
            }
            self.spellings.fill_text(&mut Vec::new(), &text);
        }
        let mut done = 0;
        while let Some(&ty) = self.spellings.named_types.get(done) {
            text.clear();
            text.ty(ty);
            text.push(" = type ");
            match ty.kind() {
                TypeKind::Named { body: Some(body), .. } => text.ty(body),
                _ => text.push("opaque"),
            }
            text.byte(b'\n');
            if done == 0 {
                self.section(&text)
            } else {
                self.emit(&text)
            }
            done += 1;
        }
    }

    /// The comdats that some item is in.
    pub(super) fn comdats(&mut self) {
        let selections: FxHashMap<_, _> = (0..)
            .zip(self.assembly.files)
            .flat_map(|(file, tables)| {
                tables.comdats().iter().map(move |&(name, selection)| ((file, name), selection))
            })
            .collect();
        let mut text = Text::default();
        let mut written = FxHashSet::default();
        for item in self.assembly.items {
            let Some(name) =
                item.declaration.operator.attributes.get(key::COMDAT).and_then(Attr::as_name)
            else {
                continue;
            };
            if written.insert(name) {
                let selection = selections.get(&(item.file, name)).copied().unwrap_or("any");
                text.byte(b'$');
                push_name(&mut text.bytes, name.bytes());
                text.push(" = comdat ");
                text.push(selection);
                text.byte(b'\n');
            }
        }
        self.section(&text);
    }
}
