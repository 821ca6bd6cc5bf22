//! The constants of added dialects, which the text has as a property and the IR as an operand.

use clave_ir::{Attr, Constant, Dialects, Opcode, Traits, name};

use super::{Syntax, Written};
use crate::{Parser, Printer, Result, type_name};

/// See [`Syntax::constant`].
#[derive(Clone, Copy)]
pub(crate) struct ConstantSyntax {
    pub read: fn(Attr) -> std::result::Result<Constant, String>,
    pub print: fn(&Constant) -> Option<Attr>,
}

impl ConstantSyntax {
    /// Turns the property into the operand.
    pub(crate) fn adopt(self, parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
        let value = written
            .take(name!("value"))
            .ok_or_else(|| parser.op_error("needs the property `value`"))?;
        let constant = (self.read)(value).map_err(|complaint| parser.op_error(complaint))?;
        if written.results != [constant.ty] {
            return Err(
                parser.op_error(format_args!("gives `{}` for this value", type_name(constant.ty)))
            );
        }
        written.operands.push(parser.constant(constant));
        Ok(())
    }

    /// Turns the operand into the property.
    pub(crate) fn spell(self, printer: &mut Printer<'_>, written: &mut Written) {
        let constant = written.operands.pop().and_then(|operand| printer.as_constant(operand));
        let Some(value) = constant.and_then(self.print) else {
            let name = written.operator.opcode.name();
            return printer.fail(format!("`{name}` cannot write this constant"));
        };
        written.set(name!("value"), value);
    }
}

/// The operation of an added dialect that can write `constant`.
pub(crate) fn constant_opcode(constant: &Constant, dialects: &Dialects) -> Option<Opcode> {
    let ops = dialects.all().iter().flat_map(|dialect| dialect.ops);
    let mut opcodes =
        ops.filter(|op| op.info().traits.contains(Traits::CONSTANT)).map(|&op| Opcode::of(op));
    opcodes.find(|opcode| {
        opcode.interface::<Syntax>().and_then(|syntax| (syntax.constant?.print)(constant)).is_some()
    })
}
