//! Calls, memory accesses and decorations, whichever opcode they have.

use super::{Body, Op, Value};
use crate::{Flags, Opcode, Operator, Symbol, Traits, Type, key};

/// An operation that calls something.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// The called value.
    pub callee: Value,
    /// The callee, if the call is direct. Its own signature may differ from the call's.
    pub symbol: Option<Symbol>,
    /// The arguments.
    pub arguments: &'a [Value],
    /// The operands of all bundles.
    pub bundle_operands: &'a [Value],
    /// The call's flags and attributes, with its signature as the subject.
    pub operator: &'a Operator,
}

/// An operation that loads or stores one value.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    /// A pointer or a buffer.
    pub address: Value,
    /// The indices into a buffer.
    pub indices: &'a [Value],
    /// The value that a store writes.
    pub stored: Option<Value>,
    /// The type that is loaded or stored.
    pub ty: Type,
    /// Whether it is neither volatile nor atomic.
    pub plain: bool,
}

impl Body {
    /// `op` as a call.
    #[inline(always)]
    pub fn as_call(&self, op: Op) -> Option<Call<'_>> {
        if self.opcode(op).is(Traits::CALL) { self.call_parts(op) } else { None }
    }

    fn call_parts(&self, op: Op) -> Option<Call<'_>> {
        let operator = self.operator(op);
        let (&callee, rest) = self.operands(op).split_first()?;
        let bundled =
            if operator.flags.contains(Flags::BUNDLES) { bundled_operands(operator) } else { 0 };
        let (arguments, bundle_operands) = rest.split_at(rest.len().checked_sub(bundled)?);
        let symbol = self.as_constant(callee).and_then(|constant| constant.as_symbol());
        Some(Call { callee, symbol, arguments, bundle_operands, operator })
    }

    /// Whether any operation has, or has had, a decoration.
    pub fn has_decorations(&self) -> bool {
        !self.attachments.is_empty()
    }

    /// What `decoration` makes of `host`.
    pub fn decorated(&self, host: Operator, decoration: Op) -> Operator {
        let operands: Vec<_> = self
            .operands(decoration)
            .iter()
            .filter_map(|&operand| self.as_constant(operand))
            .collect();
        self.opcode(decoration).definition().map_or(host, |kind| kind.decorate(host, &operands))
    }

    /// `op` as a load or store.
    #[inline]
    pub fn as_access(&self, op: Op) -> Option<Access<'_>> {
        let operator = self.operator(op);
        let (stored, address, indices) = match (operator.opcode, self.operands(op)) {
            (Opcode::Load | Opcode::MemRefLoad, [address, indices @ ..]) => {
                (None, *address, indices)
            }
            (Opcode::Store | Opcode::MemRefStore, [value, address, indices @ ..]) => {
                (Some(*value), *address, indices)
            }
            _ => return None,
        };
        let ty = self.type_of(stored.or_else(|| self.results(op).first())?);
        Some(Access { address, indices, stored, ty, plain: operator.is_plain() })
    }
}

/// How many operands of a call belong to its bundles.
#[cold]
fn bundled_operands(call: &Operator) -> usize {
    let bundles = call.attributes.get(key::BUNDLES).map_or(&[][..], |list| list.items());
    bundles.iter().filter_map(|bundle| bundle.items().first()?.as_int()).sum::<i64>() as usize
}
