//! Prints one item, with holes for the names and numbers that the writer decides.

mod attributes;
mod calls;
pub(crate) mod constants;
mod control;
mod header;
mod instructions;
mod names;
mod nodes;
mod records;
mod text;

use std::cell::OnceCell;

use clave_ir::format::{Printable, Printed};
use clave_ir::lower::{c_symbol, c_wrapper};
use clave_ir::{Body, Constant, Diagnostic, Op, Opcode, Trace, Type};
pub(crate) use text::{Text, name_bytes};

use crate::origins::Origins;
use crate::syntax::code;

/// About how many bytes an instruction takes.
const BYTES_PER_OP: usize = 56;

struct Printer<'a> {
    item: &'a Printable<'a>,
    body: &'a Body,
    origins: Origins<'a>,
    names: names::Names,
    text: Text,
    /// The address space of code, which costs a dependency to ask for.
    code_space: OnceCell<u32>,
}

pub(crate) fn print(item: &Printable<'_>) -> Result<Printed, Diagnostic> {
    let body = item.body;
    let origins = Origins::new(item);
    let mut printer = Printer {
        item,
        body,
        names: names::Names::new(body, &origins.sources),
        origins,
        text: Text::default(),
        code_space: OnceCell::new(),
    };
    printer.text.bytes.reserve(body.op_count() * BYTES_PER_OP);
    printer.text.holes.reserve(body.op_count());
    printer.item()?;
    if let Some(wrapper) = c_wrapper(item.symbol, body.operator(body.root()), item.declarations) {
        let symbol = c_symbol(item.symbol);
        let trace = Some(&Trace::default());
        let Printed { text, holes, .. } =
            print(&Printable { symbol, body: &wrapper, trace, ..*item })?;
        printer.text.byte(b'\n');
        printer.text.append(&Text { bytes: text, holes, ..Text::default() });
    }
    let Printer { mut text, origins, .. } = printer;
    let end = text.bytes.len() as u32;
    for (nth, fresh) in (0..).zip(&origins.fresh) {
        text.fresh_definition(nth, fresh);
    }
    text.bytes.shrink_to_fit();
    text.holes.shrink_to_fit();
    Ok(Printed { text: text.bytes, holes: text.holes, end, fresh: origins.fresh.len() as u32 })
}

impl Printer<'_> {
    fn item(&mut self) -> Result<(), Diagnostic> {
        let root = self.body.root();
        match self.body.opcode(root) {
            Opcode::Function => self.function_header(),
            Opcode::Global if self.body.entry().is_some() => {
                self.text.refuse("an initial value that is not a constant".into())
            }
            Opcode::Global | Opcode::Alias | Opcode::IndirectFunction => self.global(),
            opcode => self.text.refuse(format!("`{}`", opcode.name())),
        }
        self.verdict(root)?;
        if let Some(decoration) = self.body.decorations(root).next() {
            self.text.refuse(format!("the decoration `{}`", self.body.opcode(decoration).name()));
            self.verdict(decoration)?;
        }
        if self.body.entry().is_some() {
            self.code()?;
        }
        self.text.byte(b'\n');
        Ok(())
    }

    /// Fails if something in `op` could not be written.
    #[inline]
    fn verdict(&self, op: Op) -> Result<(), Diagnostic> {
        let Some(what) = &self.text.unspellable else { return Ok(()) };
        // Lowering puts casts around an operation that it has to leave, and that one is to blame.
        let is_cast =
            |op| self.body.opcode(op).name().bytes() == b"builtin.unrealized_conversion_cast";
        let culprit = self.body.all_ops().find(|&other| {
            is_cast(op) && !is_cast(other) && self.body.opcode(other).info().llvm.is_empty()
        });
        let (op, what) = culprit.map_or((op, what.to_string()), |op| {
            (op, format!("`{}`", self.body.opcode(op).name()))
        });
        Err(Diagnostic::error(code::UNPRINTABLE, format!("LLVM IR has no way to write {what}"))
            .at(op, "here")
            .help("lower it first, or write MLIR with `--emit mlir`"))
    }

    /// Writes an address space after a space, unless it is zero and so is the target's for code.
    #[inline]
    fn code_address_space(&mut self, space: u32) {
        if space != 0
            || *self.code_space.get_or_init(|| self.item.declarations.layout().default_space(b'P'))
                != 0
        {
            self.text.byte(b' ');
            self.text.address_space(space);
        }
    }
}

/// How `ty` is written, for a message.
pub(crate) fn type_name(ty: Type) -> String {
    let mut text = Text::default();
    text.ty(ty);
    text.approximate()
}

/// How `constant` is written, for a message.
pub(crate) fn constant_text(constant: &Constant) -> String {
    let mut text = Text::default();
    text.constant(constant);
    text.approximate()
}
