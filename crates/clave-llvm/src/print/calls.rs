//! Calls, and the operations that LLVM writes as calls of intrinsics.

use clave_ir::format::Hole;
use clave_ir::{
    Attr, AttrKind, Attributes, Constant, ConstantKind, Flags, Op, Opcode, Operator, Type, Value,
    key,
};

use super::Printer;
use crate::encoded::{constant_of, intrinsic_for};
use crate::syntax::words::TAILS;

impl Printer<'_> {
    pub(super) fn call(&mut self, op: Op) {
        let Some(call) = self.body.as_call(op) else {
            return self.text.refuse("a call with no callee".to_owned());
        };
        let Operator { opcode, flags, subject: signature, attributes, .. } = *call.operator;
        if let Some((_, word)) = TAILS.iter().find(|row| flags.contains(row.0)) {
            self.text.push(word);
            self.text.byte(b' ');
        }
        self.text.push(opcode.info().llvm);
        self.text.flags(opcode, flags & opcode.info().flags);
        if let Some(convention) = attributes.get(key::CONVENTION) {
            self.text.byte(b' ');
            self.text.word(convention);
        }
        self.text.attributes(attributes.of_result(0));
        if opcode != Opcode::CallBranch {
            self.code_address_space(self.body.type_of(call.callee).address_space().unwrap_or(0));
        }
        self.text.byte(b' ');
        if signature.is_variadic() {
            self.text.ty(signature)
        } else {
            self.text.result_type(signature)
        }
        self.text.byte(b' ');
        match call.symbol {
            // What the user left undeclared stays so, since LLVM may know the intrinsic under
            // several types.
            Some(symbol) if !self.origins.sources.is_untouched() => {
                self.text.hole(Hole::Callee(symbol, signature))
            }
            _ => self.value(call.callee),
        }
        self.arguments(op, call.operator, call.arguments);
        self.text.group(attributes.of_function());
        if flags.contains(Flags::BUNDLES) {
            self.bundles(
                op,
                attributes.get(key::BUNDLES).map_or(&[][..], Attr::items),
                call.bundle_operands,
            );
        }
        let mut edges = self.body.edges(op).iter();
        if let Some(normal) = edges.next() {
            self.target("\n          to ", normal);
            match opcode {
                Opcode::Invoke if let Some(unwind) = edges.next() => {
                    self.target(" unwind ", unwind)
                }
                _ => self.bracketed_targets(edges),
            }
        }
    }

    fn arguments(&mut self, op: Op, operator: &Operator, arguments: &[Value]) {
        let dictionaries =
            operator.attributes.get(key::ARGUMENT_ATTRIBUTES).map_or(&[][..], Attr::items);
        let parameters = operator.subject.parameters();
        self.text.byte(b'(');
        for (index, &argument) in arguments.iter().enumerate() {
            if index > 0 {
                self.text.push(", ");
            }
            if parameters.get(index) == Some(&Type::METADATA)
                && self.body.type_of(argument) != Type::METADATA
            {
                self.text.push("metadata ");
            }
            self.argument(
                op,
                argument,
                dictionaries.get(index).map_or(Attributes::EMPTY, |entry| entry.entries()),
            );
        }
        let forwards = operator.flags.contains(Flags::MUST_TAIL)
            && self.body.operator(self.body.root()).subject.is_variadic();
        self.text.close_parameters(forwards, arguments.len());
    }

    #[inline]
    fn argument(&mut self, op: Op, value: Value, attributes: Attributes) {
        let ty = self.body.type_of(value);
        self.text.ty(ty);
        self.text.attributes(attributes);
        self.text.byte(b' ');
        if ty == Type::METADATA { self.metadata_value(op, value) } else { self.value(value) }
    }

    /// An operand of `op` whose type is `metadata`.
    pub(super) fn metadata_value(&mut self, op: Op, value: Value) {
        match constant_of(self.body, value) {
            Some(&Constant { kind: ConstantKind::Other(attr), .. }) => {
                self.link(self.origins.operand(attr, self.origins.sources.op(op)))
            }
            _ => self.value(value),
        }
    }

    pub(super) fn plain_arguments(&mut self, op: Op, values: &[Value]) {
        for (index, &value) in values.iter().enumerate() {
            self.text.push(if index == 0 { "" } else { ", " });
            self.argument(op, value, Attributes::EMPTY);
        }
    }

    fn bundles(&mut self, op: Op, bundles: &[Attr], mut operands: &[Value]) {
        for (index, bundle) in bundles.iter().enumerate() {
            let AttrKind::Tagged(tag, [count]) = bundle.kind() else { continue };
            let (own, rest) = operands.split_at(count.as_int().unwrap_or(0) as usize);
            self.text.push(if index == 0 { " [ " } else { ", " });
            self.text.string(tag.bytes());
            self.text.byte(b'(');
            self.plain_arguments(op, own);
            self.text.push(if index + 1 == bundles.len() { ") ]" } else { ")" });
            operands = rest;
        }
    }

    pub(super) fn intrinsic(&mut self, operator: &Operator, operands: &[Value], result: Type) {
        let info = operator.opcode.info();
        let has_edge_case = info.flags.contains(Flags::POISON_AT_EDGE);
        let (callee, signature) = intrinsic_for(self.body, operator.opcode, operands, result);
        self.text.push("call");
        self.text.flags(Opcode::Call, operator.flags & info.flags & Flags::FAST);
        self.text.byte(b' ');
        self.text.ty(result);
        self.text.byte(b' ');
        self.text.hole(Hole::Callee(callee, signature));
        self.text.byte(b'(');
        for (index, &value) in operands.iter().enumerate() {
            self.operand(if index == 0 { "" } else { ", " }, value);
        }
        if has_edge_case {
            self.text.push(if operator.flags.contains(Flags::POISON_AT_EDGE) {
                ", i1 true"
            } else {
                ", i1 false"
            });
        }
        self.text.byte(b')');
    }
}
