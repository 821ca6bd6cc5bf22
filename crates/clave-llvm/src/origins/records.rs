//! Debug records.

use clave_ir::node::subprogram_of;
use clave_ir::{
    Attr, AttrKind, Body, Flags, Name, Op, Opcode, Reference, Symbol, Type, Value, key, name,
};

use super::{Link, Origins};
use crate::keys;
use crate::metadata::Kind;

/// The search for a variable's size gives up after this many typedefs, in case they are a cycle.
const LONGEST_TYPE_CHAIN: usize = 64;

/// A debug record as it is written.
pub(crate) struct Record<'a> {
    pub opcode: Opcode,
    /// What describes the variable. A label has nothing.
    pub values: &'a [Value],
    /// Whether the values are a `DIArgList`.
    pub is_list: bool,
    /// The variable or the label.
    pub variable: Link,
    pub expression: Option<Link>,
    pub assignment: Option<Assignment>,
    pub location: Link,
}

impl Record<'_> {
    /// The function that older versions of LLVM call in its place, and its signature.
    pub fn intrinsic(&self) -> (Symbol, Type) {
        let name = self.opcode.info().llvm.replace("#dbg_", "llvm.dbg.");
        let count = match self.opcode {
            Opcode::DebugLabel => 1,
            Opcode::DebugAssign => 6,
            _ => 3,
        };
        (
            Symbol::external(Name::new(name)),
            Type::function(&[Type::METADATA; 6][..count], &[], false),
        )
    }
}

/// What ties a record to a store.
pub(crate) struct Assignment {
    pub identifier: Link,
    pub address: Value,
    pub expression: Link,
}

impl Origins<'_> {
    /// What `op` is in the output, if it is a debug record that still has a variable and a
    /// location.
    pub fn record<'b>(&mut self, body: &'b Body, op: Op) -> Option<Record<'b>> {
        let operator = body.operator(op);
        let attributes = operator.attributes;
        let provenance = self.sources.op(op);
        let frame = provenance.frame;
        let variable = attributes.get(key::VARIABLE)?;
        let reference = self.sources.reference(provenance, variable);
        if reference.is_none() && variable.is_opaque() {
            return None;
        }
        let mut expression = attributes.get(key::EXPRESSION);
        if let Some(written) = expression
            && let Some(reference) = reference
            && self.sources.trace.is_some()
        {
            expression = Some(self.fitted(written, frame, reference)?);
        }
        let location = self.sources.location(provenance)?;
        // Another format may describe a variable and not its function.
        if let Some(content) = self.sources.content(frame, location)
            && subprogram_of(content) != subprogram_of(variable)
        {
            return None;
        }
        let location = self.relocated(frame, location)?;
        let mut record = Record {
            opcode: operator.opcode,
            values: body.operands(op),
            is_list: operator.flags.contains(Flags::ARGUMENT_LIST),
            variable: self.operand(variable, provenance),
            expression: expression.map(|expression| self.operand(expression, provenance)),
            assignment: None,
            location,
        };
        if record.opcode != Opcode::DebugAssign {
            return Some(record);
        }
        let (&address, values) = record.values.split_last()?;
        record.values = values;
        // Inlined stores lose their identifiers, so nothing is tied to them.
        if frame > 0 {
            record.opcode = Opcode::DebugValue;
            return Some(record);
        }
        record.assignment = Some(Assignment {
            identifier: self.operand(attributes.get(keys::assign_id())?, provenance),
            address,
            expression: self.operand(attributes.get(keys::address_expression())?, provenance),
        });
        Some(record)
    }

    /// `expression`, without its fragment if that is the whole variable. Nothing if the fragment
    /// lies outside.
    ///
    /// Passes split slots without knowing the variables in them, and LLVM refuses both cases.
    fn fitted(&self, expression: Attr, frame: usize, variable: Reference) -> Option<Attr> {
        let AttrKind::Tagged(tag, [rest @ .., operator, offset, size]) = expression.kind() else {
            return Some(expression);
        };
        if operator.as_name() != Some(name!("DW_OP_LLVM_fragment")) {
            return Some(expression);
        }
        let Some(whole) = self.variable_size(frame, variable) else { return Some(expression) };
        match (offset.as_int()?, size.as_int()?) {
            (0, size) if size == whole => Some(Attr::new(AttrKind::Tagged(tag, rest))),
            (offset, size) => (offset.checked_add(size)? <= whole).then_some(expression),
        }
    }

    fn variable_size(&self, frame: usize, variable: Reference) -> Option<i64> {
        let tables = self.sources.tables(frame)?;
        let mut ty = tables.follow(self.sources.node(frame, variable)?.get("type"))?;
        for _ in 0..LONGEST_TYPE_CHAIN {
            if let Some(size @ 1..) = ty.get("size").signed() {
                return Some(size);
            }
            if ty.kind != Kind::DerivedType {
                return None;
            }
            ty = tables.follow(ty.get("baseType"))?;
        }
        None
    }
}
