//! Reads `decorated [name(operands) {attributes}, ..]`, which may follow any operation.

use clave_ir::{Constant, ConstantKind, Name, Op, Opcode, Operator, Traits, Type, Value};

use super::Parser;
use crate::scanner::{Result, shown};
use crate::syntax::{Written, catalog};
use crate::{attributes, types};

impl Parser<'_> {
    pub(super) fn decorations(&mut self, host: Op) -> Result<()> {
        self.expect("decorated")?;
        self.list("[", "]", |parser| {
            parser.decoration().map(|decoration| parser.builder.decorate(host, decoration))
        })
    }

    fn decoration(&mut self) -> Result<Op> {
        let start = self.position();
        let name = self.key("a decoration")?;
        let known = self
            .dialects
            .opcode(&name)
            .or_else(|| Some(catalog().find(&name, self.dialects)?.opcode));
        if known.is_some_and(|opcode| !opcode.is(Traits::DECORATION)) {
            return Err(self.error_from(start, format_args!("`{}` is no decoration", shown(&name))));
        }
        let opcode = known.unwrap_or_else(|| Opcode::unknown(Name::new(&name)));
        let mut written = Written { operator: Operator::new(opcode), ..Written::default() };
        if self.is_at("(") {
            self.list("(", ")", |parser| {
                parser.decoration_operand().map(|operand| written.operands.push(operand))
            })?;
        }
        self.optional_dictionary(&mut written.attributes)?;
        let decoration = self.build(&mut written, false);
        self.map.ops[decoration].span = self.span_from(start);
        Ok(decoration)
    }

    fn decoration_operand(&mut self) -> Result<Value> {
        if self.peek() == b'%' {
            return self.operand();
        }
        let attr = self.attribute()?;
        if let Some(symbol) = attributes::as_symbol(attr) {
            return Ok(self.address(symbol, Type::PTR));
        }
        let other = || Constant { ty: types::none(), kind: ConstantKind::Other(attr) };
        Ok(self.constant(attr.as_constant().cloned().unwrap_or_else(other)))
    }
}
