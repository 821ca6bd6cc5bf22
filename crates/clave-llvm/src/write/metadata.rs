//! The metadata at the end of the file: named nodes, each file's numbered nodes, and those that
//! passes have made.

use clave_ir::format::Hole;
use clave_ir::{Attr, Diagnostic};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Writer, flags};
use crate::metadata::View;
use crate::print::Text;
use crate::syntax::Scanner;
use crate::syntax::spelling::push_number;
use crate::tables::FileTables;

/// Some metadata of one of the files.
#[derive(Clone, Copy)]
pub(super) struct Excerpt<'a> {
    pub file: u32,
    pub tables: &'a FileTables,
    pub view: View<'a>,
}

impl Excerpt<'_> {
    pub fn write(self, text: &mut Text) {
        text.respell(self.view, self.file, &|| self.tables);
    }

    /// What it refers to, if that has no identity.
    pub fn content(self) -> Option<Attr> {
        self.tables.content(self.view.reference()?)
    }
}

impl Writer<'_> {
    pub(super) fn metadata(&mut self) -> Result<(), Diagnostic> {
        self.named_metadata(|_| true)?;
        self.blank_line();
        for (file, tables) in self.files.clone() {
            self.nodes(file, tables);
        }
        self.fresh_nodes();
        self.new_nodes(|_, _, _, _| {});
        if self.output.ends_with(b"\n\n") {
            self.output.pop();
        }
        Ok(())
    }

    pub(super) fn fresh_nodes(&mut self) {
        self.spellings.first_fresh = self.spellings.lowest_fresh;
        for printed in
            self.assembly.items.iter().map(|item| item.printed).filter(|printed| printed.fresh > 0)
        {
            self.spellings.fill_fresh(&mut self.output, printed);
            self.spellings.first_fresh += u64::from(printed.fresh);
        }
    }

    /// Defines the nodes that have been given a number and no text yet. `copy` writes one that a
    /// file has.
    pub(super) fn new_nodes(&mut self, mut copy: impl FnMut(&FileTables, &mut Text, u32, u32)) {
        let mut text = Text::default();
        while let Some(node) = self.spellings.new_nodes.pop_front() {
            text.clear();
            match node {
                Hole::Node { file, number }
                    if let Some(tables) = FileTables::of(self.assembly.files[file as usize]) =>
                {
                    copy(tables, &mut text, file, number);
                }
                Hole::Attr(content) => {
                    text.hole(node);
                    text.push(" = !{");
                    text.list(content.items().iter().copied(), Text::metadata);
                    text.byte(b'}');
                }
                _ => {}
            }
            text.byte(b'\n');
            self.emit(&text);
        }
    }

    pub(super) fn named_metadata(
        &mut self,
        is_wanted: impl Fn(&[u8]) -> bool,
    ) -> Result<(), Diagnostic> {
        let mut all = IndexMap::<&[u8], Vec<Excerpt<'_>>, FxBuildHasher>::default();
        for &(file, tables) in &self.files {
            for named in
                tables.metadata.named.iter().filter(|named| is_wanted(tables.text(named.name)))
            {
                let operands = tables
                    .metadata
                    .view(named.operands)
                    .operands()
                    .map(|view| Excerpt { file, tables, view });
                all.entry(tables.text(named.name)).or_default().extend(operands);
            }
        }
        let mut text = Text::default();
        let is_linked = self.files.len() > 1;
        for (name, mut operands) in all {
            text.raw(name);
            text.push(" = !{");
            if is_linked && name == b"!llvm.module.flags" {
                flags::merge(&operands, &mut text)?;
            } else {
                let mut seen = FxHashSet::default();
                operands.retain(|operand| {
                    !is_linked || operand.content().is_none_or(|content| seen.insert(content))
                });
                text.list(operands, |text, operand| operand.write(text));
            }
            text.push("}\n");
        }
        self.section(&text);
        Ok(())
    }

    /// The nodes of one file. Runs of them that are already in their final spelling are copied
    /// whole.
    fn nodes(&mut self, file: u32, tables: &FileTables) {
        let mut text = Text::default();
        for &(span, is_canonical) in &tables.metadata.runs {
            match self.spellings.offsets[file as usize] {
                0 if is_canonical => self.output.extend_from_slice(tables.text(span)),
                offset if is_canonical => renumber(&mut self.output, tables.text(span), offset),
                _ => {
                    text.clear();
                    Excerpt { file, tables, view: tables.metadata.view(span) }.write(&mut text);
                    self.emit(&text);
                }
            }
            self.output.push(b'\n');
        }
    }
}

/// Copies canonical `nodes`, with `offset` added to their numbers.
fn renumber(output: &mut Vec<u8>, nodes: &[u8], offset: u64) {
    let scanner = Scanner::new(nodes, 0);
    let mut done = 0;
    let mut in_string = false;
    for at in memchr::memchr2_iter(b'!', b'"', nodes) {
        in_string ^= nodes[at] == b'"';
        if !in_string
            && nodes[at] == b'!'
            && let (Some(number), end) = scanner.digits(at + 1)
        {
            output.extend_from_slice(&nodes[done..=at]);
            push_number(output, offset + number);
            done = end;
        }
    }
    output.extend_from_slice(&nodes[done..]);
}
