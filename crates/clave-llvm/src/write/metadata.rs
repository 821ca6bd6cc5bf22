//! The metadata at the end of the file: named nodes, each file's numbered nodes, and those that
//! passes have made.

use clave_ir::format::Hole;
use clave_ir::{Diagnostic, Name};

use super::Writer;
use crate::metadata::text::{Run, TextNodes};
use crate::metadata::{COMPILE_UNITS, Kind, UnitVariables};
use crate::module::{File, NamedList};
use crate::print::Text;
use crate::syntax::Scanner;
use crate::syntax::spelling::push_number;

impl Writer<'_> {
    pub(super) fn metadata(&mut self) -> Result<(), Diagnostic> {
        let module = self.module;
        self.named_metadata(&module.named);
        self.blank_line();
        for &file in module.kept_files() {
            if let Some(nodes) = file.tables.metadata.text() {
                self.copy_nodes(file, nodes);
            }
        }
        self.fresh_nodes();
        let mut roots = Text::default();
        roots.list(module.roots.iter().copied(), Text::hole);
        self.spellings.fill_text(&mut Vec::new(), &roots);
        // Metadata mentions symbols, and their declarations have metadata.
        let variables = UnitVariables::of(&module.members);
        self.new_nodes(&variables)?;
        while self.declarations()? {
            self.new_nodes(&variables)?;
        }
        self.groups();
        if !self.compile_units.is_empty() {
            let operands = std::mem::take(&mut self.compile_units);
            self.named_metadata(&[NamedList { name: Name::new(COMPILE_UNITS), operands }]);
        }
        if self.output.ends_with(b"\n\n") {
            self.output.pop();
        }
        Ok(())
    }

    fn fresh_nodes(&mut self) {
        self.spellings.first_fresh = self.spellings.lowest_fresh;
        for (printed, _) in self.module.members.iter().map(|member| member.text()) {
            self.spellings.fill_fresh(&mut self.output, printed);
            self.spellings.first_fresh += u64::from(printed.fresh);
        }
    }

    /// Defines the nodes that have been given a number and no text yet.
    fn new_nodes(&mut self, variables: &UnitVariables) -> Result<(), Diagnostic> {
        let mut text = Text::default();
        while let Some(name) = self.spellings.new_nodes.pop_front() {
            let (node, file) = match name {
                Hole::Node { file, number } => (self.module.node(file, number)?, file),
                Hole::Attr(content) => (variables.node(content), 0),
                _ => continue,
            };
            // A file lists its own.
            if node.kind == Kind::CompileUnit
                && (self.module.is_unit() || matches!(name, Hole::Attr(_)))
            {
                self.compile_units.push(name);
            }
            text.clear();
            text.definition(name, &node, file);
            self.emit(&text);
        }
        Ok(())
    }

    fn named_metadata(&mut self, lists: &[NamedList]) {
        let mut text = Text::default();
        for list in lists {
            text.raw(list.name.bytes());
            text.push(" = !{");
            text.list(list.operands.iter().copied(), Text::reference);
            text.push("}\n");
        }
        self.section(&text);
    }

    /// The nodes of a file that is text, but for the types that another node stands for.
    fn copy_nodes(&mut self, file: File<'_>, nodes: &TextNodes) {
        let module = self.module;
        let is_kept = |number| module.merged(file.position, number) == (file.position, number);
        if module.program.merged.is_empty() {
            for &run in &nodes.runs {
                self.copy_run(file, nodes, run);
            }
            return;
        }
        for node in &nodes.definitions {
            if node.kind != Kind::CompositeType || is_kept(node.number) {
                self.copy_run(file, nodes, Run { span: node.span, is_canonical: node.canonical });
            }
        }
    }

    /// A run that is already in its final spelling is copied whole.
    fn copy_run(&mut self, file: File<'_>, nodes: &TextNodes, run: Run) {
        let view = nodes.view(run.span);
        if !run.is_canonical {
            let mut text = Text::default();
            text.respell(view, file.position, file.tables);
            self.emit(&text);
        } else if self.spellings.offset(file.position) == Some(0)
            && self.module.program.merged.is_empty()
        {
            self.output.extend_from_slice(view.bytes());
        } else {
            self.renumber(file.position, view.bytes());
        }
        self.output.push(b'\n');
    }

    /// Copies canonical `nodes` of `file`, with the numbers that they have in the output.
    fn renumber(&mut self, file: u32, nodes: &[u8]) {
        let scanner = Scanner::new(nodes, 0);
        let mut done = 0;
        let mut in_string = false;
        for at in memchr::memchr2_iter(b'!', b'"', nodes) {
            in_string ^= nodes[at] == b'"';
            if !in_string
                && nodes[at] == b'!'
                && let (Some(number), end) = scanner.digits(at + 1)
            {
                self.output.extend_from_slice(&nodes[done..=at]);
                push_number(&mut self.output, self.spellings.number_node(file, number as u32));
                done = end;
            }
        }
        self.output.extend_from_slice(&nodes[done..]);
    }
}
