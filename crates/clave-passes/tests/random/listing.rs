//! Shows the code of a program that fails.

use std::fmt::{Display, Formatter, Result};

use clave_ir::{Body, ConstantKind, Op, Type, Value};

use crate::module::Module;

pub struct Listing<'a>(pub &'a Body);

impl Display for Module {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        for (symbol, body) in self.items.iter().filter(|item| item.1.entry().is_some()) {
            writeln!(out, "{symbol:?} {}", Listing(body))?;
        }
        Ok(())
    }
}

impl Display for Listing<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let body = self.0;
        writeln!(out, "{:?}", body.operator(body.root()).attributes)?;
        for block in body.all_blocks() {
            writeln!(out, "{block}({}):", self.values(body.arguments(block)))?;
            for op in body.ops(block) {
                self.op(out, op)?;
            }
        }
        Ok(())
    }
}

impl Listing<'_> {
    fn op(&self, out: &mut Formatter<'_>, op: Op) -> Result {
        let body = self.0;
        let operator = body.operator(op);
        write!(out, "  ")?;
        for result in body.results(op) {
            write!(out, "{result}: {:?} = ", body.type_of(result))?;
        }
        write!(out, "{:?} {}", operator.opcode, self.values(body.operands(op)))?;
        if let Some(predicate) = operator.predicate {
            write!(out, " {predicate:?}")?;
        }
        if operator.subject != Type::VOID && body.as_call(op).is_none() {
            write!(out, " of {:?}", operator.subject)?;
        }
        for (flag, _) in operator.flags.iter_names() {
            write!(out, " {flag}")?;
        }
        if !operator.attributes.is_empty() {
            write!(out, " {:?}", operator.attributes)?;
        }
        for edge in body.edges(op) {
            write!(
                out,
                " -> {}({})",
                body.edge_target(edge),
                self.values(body.edge_arguments(edge))
            )?;
        }
        for block in body.child_blocks(op) {
            write!(out, " [{block}]")?;
        }
        writeln!(out)
    }

    fn values(&self, values: &[Value]) -> String {
        let spell = |&value: &Value| match self.0.as_constant(value).map(|constant| &constant.kind)
        {
            Some(ConstantKind::Int(number)) => format!("{number:?}"),
            Some(ConstantKind::Symbol(symbol)) => format!("{symbol:?}"),
            Some(other) => format!("{other:?}"),
            None => value.to_string(),
        };
        values.iter().map(spell).collect::<Vec<_>>().join(", ")
    }
}
