//! Prints one item, with holes for the names and numbers that the writer decides.

mod attributes;
mod calls;
pub(crate) mod constants;
mod control;
mod header;
mod instructions;
pub(crate) mod names;
mod nodes;
mod records;
mod text;

use std::cell::OnceCell;

use clave_ir::format::{Printable, Printed};
use clave_ir::{Body, Constant, Diagnostic, Op, Opcode, Span, Type};
pub(crate) use text::{Text, name_bytes};

use crate::Version;
use crate::encoded::{BYTES_PER_INSTRUCTION, Form, Item, check_root, is_nothing, unwritable};
use crate::origins::Origins;

struct Printer<'a> {
    item: &'a Printable<'a>,
    body: &'a Body,
    origins: Origins<'a>,
    names: names::Names,
    version: Version,
    text: Text,
    /// The words of the header that say how the item links.
    linking: Span,
    instructions: u32,
    /// The address space of code, which costs a dependency to ask for.
    code_space: OnceCell<u32>,
}

pub(crate) fn encode(item: &Printable<'_>) -> Result<Item, Diagnostic> {
    let body = item.body;
    let origins = Origins::new(item);
    if is_nothing(body) {
        return Ok(Item::new(item, &origins.sources, 0));
    }
    check_root(body)?;
    let mut printer = Printer {
        item,
        body,
        names: names::Names::new(body, &origins.sources),
        origins,
        version: Version::of(item),
        text: Text { version: Version::of(item), ..Text::default() },
        linking: Span::default(),
        instructions: 0,
        code_space: OnceCell::new(),
    };
    printer.text.bytes.reserve(body.op_count() * BYTES_PER_INSTRUCTION);
    printer.text.holes.reserve(body.op_count());
    printer.item()?;
    let Printer { mut text, origins, linking, instructions, .. } = printer;
    let end = text.bytes.len() as u32;
    for (nth, fresh) in (0..).zip(&origins.fresh) {
        text.fresh_definition(nth, fresh);
    }
    // A copy of the exact size leaves the roomy original to the next item.
    let fresh = origins.fresh.len() as u32;
    let printed = Printed { text: text.bytes.clone(), holes: text.holes.clone(), end, fresh };
    let mut encoded = Item::new(item, &origins.sources, instructions);
    encoded.form = Form::Text { printed, linking };
    Ok(encoded)
}

impl Printer<'_> {
    fn item(&mut self) -> Result<(), Diagnostic> {
        let root = self.body.root();
        if self.body.opcode(root) == Opcode::Function {
            self.function_header();
        } else {
            self.global();
        }
        self.verdict(root)?;
        if self.body.entry().is_some() {
            self.code()?;
        }
        self.text.byte(b'\n');
        Ok(())
    }

    /// Fails if something in `op` could not be written.
    #[inline]
    fn verdict(&self, op: Op) -> Result<(), Diagnostic> {
        match &self.text.unspellable {
            Some(what) => Err(unwritable(self.body, op, what)),
            None => Ok(()),
        }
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
