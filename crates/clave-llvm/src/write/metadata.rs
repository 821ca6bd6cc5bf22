//! The metadata at the end of the file: named nodes, each file's numbered nodes, and those that
//! passes have made.

use clave_ir::Diagnostic;
use clave_ir::format::Hole;

use super::Writer;
use crate::metadata::Node;
use crate::metadata::text::TextNodes;
use crate::module::{self, File, NamedList};
use crate::print::Text;
use crate::syntax::spelling::push_number;
use crate::syntax::{Scanner, code};
use crate::tables::FileTables;

impl Writer<'_> {
    pub(super) fn metadata(&mut self) -> Result<(), Diagnostic> {
        self.named_metadata(&module::named_metadata(&self.files, |_| true)?);
        self.blank_line();
        for file in self.files.clone() {
            if let Some(nodes) = file.tables.metadata.text() {
                self.copy_nodes(file, nodes);
            }
        }
        self.fresh_nodes();
        self.new_nodes(|_, _, _| {})?;
        if self.output.ends_with(b"\n\n") {
            self.output.pop();
        }
        Ok(())
    }

    pub(super) fn fresh_nodes(&mut self) {
        self.spellings.first_fresh = self.spellings.lowest_fresh;
        for item in self.assembly.items.iter().filter(|item| item.printed.fresh > 0) {
            self.spellings.fill_fresh(&mut self.output, item.printed);
            self.spellings.first_fresh += u64::from(item.printed.fresh);
        }
    }

    /// Defines the nodes that have been given a number and no text yet. `adapt` may change one that
    /// a file has.
    pub(super) fn new_nodes(
        &mut self,
        mut adapt: impl FnMut(File<'_>, u32, &mut Node<'_>),
    ) -> Result<(), Diagnostic> {
        let mut text = Text::default();
        while let Some(name) = self.spellings.new_nodes.pop_front() {
            text.clear();
            match name {
                Hole::Node { file, number } => {
                    let tables = FileTables::of(self.assembly.files[file as usize]);
                    let found = tables.and_then(|tables| Some((tables, tables.node(number)?)));
                    let (tables, mut node) = found.ok_or_else(|| {
                        Diagnostic::error(code::METADATA, "the metadata of an input is damaged")
                    })?;
                    adapt(File { position: file, tables }, number, &mut node);
                    text.definition(name, &node, file);
                }
                Hole::Attr(content) => text.definition(name, &Node::of_content(content), 0),
                _ => {}
            }
            self.emit(&text);
        }
        Ok(())
    }

    pub(super) fn named_metadata(&mut self, lists: &[NamedList]) {
        let mut text = Text::default();
        for list in lists {
            text.raw(list.name.bytes());
            text.push(" = !{");
            text.list(list.operands.iter().copied(), Text::reference);
            text.push("}\n");
        }
        self.section(&text);
    }

    /// The nodes of a file that is text. Runs of them that are already in their final spelling are
    /// copied whole.
    fn copy_nodes(&mut self, file: File<'_>, nodes: &TextNodes) {
        let Some(offset) = self.spellings.offset(file.position) else { return };
        let mut text = Text::default();
        for run in &nodes.runs {
            let view = nodes.view(run.span);
            if !run.is_canonical {
                text.clear();
                text.respell(view, file.position, file.tables);
                self.emit(&text);
            } else if offset == 0 {
                self.output.extend_from_slice(view.bytes());
            } else {
                renumber(&mut self.output, view.bytes(), offset);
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
