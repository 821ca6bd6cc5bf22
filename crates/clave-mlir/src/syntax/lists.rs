//! The lists of values that many custom forms have.

use clave_ir::Value;

use crate::{Parser, Printer, Result, ValueName, Values};

impl<'a> Parser<'a> {
    /// Reads `(%a, %b : i32, f32)`, or `()`.
    pub fn typed_operands(&mut self) -> Result<Values> {
        self.expect("(")?;
        let operands = self.operands()?;
        if !operands.is_empty() {
            self.expect(":")?;
            let types = self.types()?;
            self.resolve_all(&operands, &types)?;
        }
        self.expect(")")?;
        Ok(operands)
    }

    /// Reads `(%argument = %initial, ..)`.
    pub fn assignments(&mut self) -> Result<(Vec<ValueName<'a>>, Values)> {
        let mut names = Vec::new();
        let mut initial = Values::new();
        self.list("(", ")", |parser| {
            names.push(parser.value_name()?);
            parser.expect("=")?;
            initial.push(parser.operand()?);
            Ok(())
        })?;
        Ok((names, initial))
    }
}

impl Printer<'_> {
    /// Prints values between two texts.
    pub fn values_in(&mut self, open: &str, values: &[Value], close: &str) {
        self.write(open);
        self.values(values);
        self.write(close);
    }

    /// Prints `before`, then what [`Parser::typed_operands`] reads, unless there are no values.
    pub fn typed_values(&mut self, before: &str, values: &[Value]) {
        if !values.is_empty() {
            self.write(before);
            self.values_in("(", values, " : ");
            self.list("", values, ")", |printer, &value| printer.value_type(value));
        }
    }

    /// Prints what [`Parser::assignments`] reads, with `open` for its bracket, unless there is
    /// nothing to assign.
    pub fn assignments(&mut self, open: &str, arguments: &[Value], initial: &[Value]) {
        if !initial.is_empty() {
            self.list(open, arguments.iter().zip(initial), ")", |printer, (&argument, &value)| {
                printer.argument_name(argument);
                printer.write(" = ");
                printer.value(value);
            });
        }
    }
}
