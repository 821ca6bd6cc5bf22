//! What comes before the items: the target, module assembly, types and comdats.

use clave_ir::TypeKind;
use clave_ir::format::Hole;

use super::Writer;
use crate::module::assembler::Fragment;
use crate::print::Text;
use crate::syntax::spelling::{push_name, push_string};
use crate::tables::{ModuleAssembly, Target};

impl Writer<'_> {
    pub(super) fn preamble(&mut self) {
        self.target();
        self.module_assembly();
        self.types();
        self.comdats();
    }

    fn target(&mut self) {
        let Target { source, layout, triple } = self.module.target();
        let settings = [
            ("source_filename = ", source),
            ("target datalayout = ", layout),
            ("target triple = ", triple),
        ];
        let mut text = Text::default();
        for (prefix, value) in
            settings.into_iter().filter_map(|(prefix, value)| Some((prefix, value?)))
        {
            text.push(prefix);
            text.string(value.bytes());
            text.byte(b'\n');
        }
        self.section(&text);
    }

    fn module_assembly(&mut self) {
        if !self.module.code.is_empty() {
            self.blank_line();
        }
        for Fragment { code, properties } in &self.module.code {
            let mut head = b"module asm".to_vec();
            for (index, (key, value)) in properties.iter().enumerate() {
                head.extend(format!("{}{key}: ", if index == 0 { "(" } else { ", " }).bytes());
                push_string(&mut head, value.bytes());
            }
            if !properties.is_empty() {
                head.extend_from_slice(b")");
            }
            head.push(b' ');
            match &**code {
                ModuleAssembly::Quoted(lines) => {
                    for line in lines {
                        self.output.extend_from_slice(&head);
                        self.output.extend_from_slice(line);
                        self.output.push(b'\n');
                    }
                }
                plain => {
                    for line in plain.lines() {
                        self.output.extend_from_slice(&head);
                        push_string(&mut self.output, &line);
                        self.output.push(b'\n');
                    }
                }
            }
        }
    }

    fn types(&mut self) {
        let mut text = Text::default();
        // The files list their own types. Those of other formats are found only in the holes.
        let program = self.module.program;
        if program.files.len() < program.assembly.files.len() && !self.module.is_unit() {
            for &(_, hole) in self.module.members.iter().flat_map(|member| &member.text().0.holes) {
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

    fn comdats(&mut self) {
        let mut text = Text::default();
        for (name, selection) in self.module.comdats() {
            text.byte(b'$');
            push_name(&mut text.bytes, name.bytes());
            text.push(" = comdat ");
            text.push(selection);
            text.byte(b'\n');
        }
        self.section(&text);
    }
}
