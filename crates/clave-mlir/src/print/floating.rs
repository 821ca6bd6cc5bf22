//! Gives a place to the constants that stand in no block.
//!
//! Each is defined at the start of the innermost region that may be isolated. Which ones a region
//! uses is known only once it has been printed, so their definitions are printed last and then
//! moved to the front.

use clave_ir::{Attr, Constant, ConstantKind, Opcode, Operator, Span, Type, TypeKind, Value, key};
use cranelift_entity::EntityRef;

use super::Printer;

/// The constants that an enclosing region has used so far, with their names there.
pub(super) struct Outer(Vec<(Value, Span)>);

impl Printer<'_> {
    /// The constant that `value` is, if it stands in no block.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<&Constant> {
        match value.index().checked_sub(self.body.value_count()) {
            Some(index) => Some(&self.invented[index]),
            None => self.body.as_constant(value),
        }
    }

    /// The type of `value`.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        match value.index().checked_sub(self.body.value_count()) {
            Some(index) => self.invented[index].ty,
            None => self.body.type_of(value),
        }
    }

    /// Starts a region that sees no constant from outside.
    pub(super) fn isolate(&mut self) -> Outer {
        Outer(
            self.floating
                .drain(..)
                .map(|value| (value, std::mem::take(&mut self.names.values[value])))
                .collect(),
        )
    }

    /// Defines the constants of the region at `start`, and goes back to those from `outer`.
    pub(super) fn define_constants(&mut self, start: usize, outer: Outer) {
        let end = self.bytes.len();
        let old_holes = self.holes.len();
        let used = std::mem::take(&mut self.floating);
        for &value in &used {
            let constant = self.as_constant(value).expect("only constants float").clone();
            self.define_constant(value, &constant);
        }
        for value in used {
            self.names.values[value] = Span::default();
        }
        let bytes = &mut self.text.bytes;
        let holes = &mut self.text.holes;
        let added = bytes.len() - end;
        let added_holes = holes.len() - old_holes;
        let first_moved = holes[..old_holes].partition_point(|hole| (hole.0 as usize) < start);
        bytes[start..].rotate_right(added);
        for hole in &mut holes[first_moved..old_holes] {
            hole.0 += added as u32;
        }
        for hole in &mut holes[old_holes..] {
            hole.0 -= (end - start) as u32;
        }
        holes[first_moved..].rotate_right(added_holes);
        for (value, name) in outer.0 {
            self.names.values[value] = name;
            self.floating.push(value);
        }
    }

    fn define_constant(&mut self, value: Value, constant: &Constant) {
        if let TypeKind::Other { .. } = constant.ty.kind()
            && let Some(opcode) = crate::syntax::constant_opcode(constant, self.item.dialects)
        {
            return self.define(value, opcode.into(), vec![value]);
        }
        match &constant.kind {
            ConstantKind::Expression(expression) => {
                let operands = expression
                    .operands
                    .iter()
                    .map(|operand| self.invent_defined(operand))
                    .collect();
                self.define(value, expression.operator, operands);
            }
            ConstantKind::Aggregate(members) if !crate::dialects::is_literal(constant) => {
                self.define_members(value, members)
            }
            ConstantKind::Splat(lane) if !crate::dialects::is_literal(constant) => {
                let count = constant.ty.member_count().unwrap_or(0) as usize;
                self.define_members(value, &vec![Constant::clone(lane); count]);
            }
            _ => self.define(value, Opcode::Constant.into(), vec![value]),
        }
    }

    /// Defines an aggregate by inserting its members one by one.
    fn define_members(&mut self, value: Value, members: &[Constant]) {
        let whole = Constant::poison(self.type_of(value));
        if members.is_empty() {
            let zero = self.invent(&Constant::zero(whole.ty));
            return self.define(value, Opcode::Constant.into(), vec![zero]);
        }
        let mut partial = self.invent_defined(&whole);
        for (index, member) in members.iter().enumerate() {
            let mut operands = vec![partial, self.invent_defined(member)];
            let operator = if whole.ty.is_vector() {
                operands.push(self.invent_defined(&Constant::integer(Type::I64, index as i64)));
                Operator::new(Opcode::InsertElement)
            } else {
                Operator::new(Opcode::InsertValue)
                    .with_attribute(key::INDICES, Attr::list(&[Attr::int(index as i64)]))
            };
            partial = if index + 1 == members.len() { value } else { self.invent(&whole) };
            self.define(partial, operator, operands);
        }
    }

    /// A named value that the body does not have.
    fn invent(&mut self, constant: &Constant) -> Value {
        let value = Value::new(self.body.value_count() + self.invented.len());
        self.invented.push(constant.clone());
        self.name_constant(value, constant);
        value
    }

    fn invent_defined(&mut self, constant: &Constant) -> Value {
        let value = self.invent(constant);
        self.define_constant(value, constant);
        value
    }

    fn define(&mut self, value: Value, operator: Operator, operands: Vec<Value>) {
        let mut written = self.spare.pop().unwrap_or_default();
        written.operator = operator;
        written.operands = operands;
        written.results.push(self.type_of(value));
        self.indentation();
        self.value(value);
        self.write(" = ");
        self.written(written);
        self.write("\n");
    }
}
