//! The constant expressions that LLVM has retired since version 15, such as the `icmp` with which
//! a program tests a weak symbol.
//!
//! As an operand, each becomes an instruction. None has an effect or uses anything but constants,
//! so they all stand at the start of the function.

use clave_ir::{
    Attributes, Constant, ConstantKind, LocalName, Op, Opcode, Operator, Shape, Site, Type, Value,
};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Draft;
use crate::syntax::words;

/// The instructions so far, by their operator, operands and type.
pub(super) type Expanded = IndexMap<(Operator, Vec<Value>, Type), Op, FxBuildHasher>;

/// Whether only earlier versions of LLVM have constant expressions with this opcode.
pub(crate) fn is_retired(opcode: Opcode) -> bool {
    use Opcode::*;
    let is_known = matches!(opcode, Mul | And | Or | Shl | LShr | AShr | FNeg | Select)
        || matches!(opcode.info().shape, Shape::Cast | Shape::Compare);
    is_known && !words::is_constant_opcode(opcode)
}

/// The opcode of some retired expression in `constant`.
pub(crate) fn retired_in(constant: &Constant) -> Option<Opcode> {
    match &constant.kind {
        ConstantKind::Aggregate(members) => members.iter().find_map(retired_in),
        ConstantKind::Splat(lane) => retired_in(lane),
        ConstantKind::Expression(expression) if is_retired(expression.operator.opcode) => {
            Some(expression.operator.opcode)
        }
        ConstantKind::Expression(expression) => expression.operands.iter().find_map(retired_in),
        _ => None,
    }
}

/// Why an expression with `opcode` is refused.
pub(crate) fn refusal(opcode: Opcode) -> String {
    format!("`{}` cannot be a constant", opcode.info().llvm)
}

impl Draft {
    /// The value of a constant that is an operand of an instruction.
    #[inline]
    pub fn constant(&mut self, constant: Constant) -> Value {
        match self.expand(&constant) {
            Some(result) => result,
            None => self.builder.constant(constant),
        }
    }

    /// The result of an instruction, if `constant` is a retired expression or is computed from one.
    fn expand(&mut self, constant: &Constant) -> Option<Value> {
        let ConstantKind::Expression(expression) = &constant.kind else { return None };
        let results: Vec<_> = expression.operands.iter().map(|part| self.expand(part)).collect();
        if !is_retired(expression.operator.opcode) && results.iter().all(Option::is_none) {
            return None;
        }
        let mut operands = Vec::new();
        for (result, part) in results.into_iter().zip(&expression.operands) {
            operands.push(result.unwrap_or_else(|| self.builder.constant(part.clone())));
        }
        // Only a constant has `inrange`, which is a hint.
        let operator = Operator { attributes: Attributes::default(), ..expression.operator };
        let key = (operator, operands, constant.ty);
        if let Some(&known) = self.expanded.get(&key) {
            return self.builder.results(known).first();
        }
        let op = self.builder.create(operator, &key.1, &[constant.ty]);
        let result = self.builder.results(op).first()?;
        let name = format!("\"constant {}\"", self.expanded.len());
        self.map.ops[op] = Site { location: None, ..self.site };
        self.map.values[result] = LocalName::Text(self.map.store(name.as_bytes()));
        self.expanded.insert(key, op);
        Some(result)
    }

    pub(super) fn place_expanded(&mut self) {
        let Some(entry) = self.builder.entry() else { return };
        for &op in self.expanded.values().rev() {
            self.builder.place_first(op, entry);
        }
    }
}
