//! Calls, and the operations that LLVM writes as calls of intrinsics.

use clave_ir::{Attr, AttrKind, Attributes, Flags, Op, Opcode, Symbol, Type, Value, key};

use super::function::Encoder;
use super::records::{Need, Word};
use crate::bitcode::codes::function as code;
use crate::bitcode::numbers::{
    BUNDLED_METADATA, CALL_HAS_FLAGS, CALL_HAS_SIGNATURE, CALL_MARKS, INVOKE_HAS_SIGNATURE,
};
use crate::encoded::intrinsic_for;

impl Encoder<'_, '_> {
    pub(super) fn call(&mut self, op: Op) -> u32 {
        let Some(call) = self.body.as_call(op) else {
            self.recorder.refuse("a call with no callee");
            return code::CALL;
        };
        let operator = call.operator;
        let signature = operator.subject;
        if operator.flags.contains(Flags::BUNDLES) {
            self.bundles(op, operator.attributes, call.bundle_operands);
        }
        self.recorder.need(Need::Attributes(operator.attributes));
        let code = self.call_marks(op);
        self.recorder.ty(signature);
        match call.symbol {
            Some(symbol) => self.callee(symbol, signature),
            None if let Some(&assembly) = self.implied.get(&op) => self.relative(assembly),
            None => self.typed(call.callee),
        }
        let parameters = signature.parameters();
        for (index, &argument) in call.arguments.iter().enumerate() {
            match parameters.get(index) {
                Some(&Type::METADATA) => self.metadata_argument(op, argument),
                Some(_) => self.value(argument),
                None => self.typed(argument),
            }
        }
        code
    }

    /// What stands between the attributes and the signature of a call. Gives its code.
    fn call_marks(&mut self, op: Op) -> u32 {
        let operator = self.body.operator(op);
        let edges = self.body.edges(op);
        let convention = super::convention_of(operator.attributes);
        match operator.opcode {
            Opcode::Invoke => {
                self.recorder.number(convention | INVOKE_HAS_SIGNATURE);
                self.targets(edges.iter());
                code::INVOKE
            }
            Opcode::CallBranch => {
                self.recorder.number(convention << 1 | CALL_HAS_SIGNATURE);
                self.targets(edges.first());
                self.recorder.number(edges.len() as u64 - 1);
                self.targets(edges.iter().skip(1));
                code::CALL_BRANCH
            }
            _ => {
                let marks = convention << 1 | super::marks_of(&CALL_MARKS, operator.flags);
                self.marks_and_flags(marks, self.flag_bits(operator));
                code::CALL
            }
        }
    }

    fn marks_and_flags(&mut self, marks: u64, flags: u64) {
        let has_flags = if flags == 0 { 0 } else { CALL_HAS_FLAGS };
        self.recorder.number(marks | CALL_HAS_SIGNATURE | has_flags);
        self.recorder.unless_zero(flags);
    }

    fn callee(&mut self, symbol: Symbol, signature: Type) {
        self.recorder.distance(Word::Distance, Need::Callee(symbol, signature), self.position);
    }

    /// Starts a call that has no attributes, up to its arguments.
    pub(super) fn plain_call(&mut self, symbol: Symbol, signature: Type, flags: u64) {
        self.recorder.number(0u32);
        self.marks_and_flags(0, flags);
        self.recorder.ty(signature);
        self.callee(symbol, signature);
    }

    pub(super) fn intrinsic(&mut self, op: Op, result: Type) -> u32 {
        let operator = self.body.operator(op);
        let operands = self.body.operands(op);
        let (symbol, signature) = intrinsic_for(self.body, operator.opcode, operands, result);
        self.plain_call(symbol, signature, self.flag_bits(operator));
        for &operand in operands {
            self.value(operand);
        }
        if let Some(&is_poison) = self.implied.get(&op) {
            self.relative(is_poison);
        }
        code::CALL
    }

    fn metadata_argument(&mut self, op: Op, argument: Value) {
        let need = self.as_metadata(op, argument);
        self.recorder.distance(Word::Distance, need, self.position);
    }

    fn bundles(&mut self, op: Op, attributes: Attributes, mut operands: &[Value]) {
        for bundle in attributes.get(key::BUNDLES).map_or(&[][..], Attr::items) {
            let AttrKind::Tagged(tag, [count]) = bundle.kind() else { continue };
            let (own, rest) = operands.split_at(count.as_int().unwrap_or(0) as usize);
            self.recorder.need(Need::BundleTag(tag));
            for &operand in own {
                if self.body.type_of(operand) == Type::METADATA {
                    self.recorder.number(BUNDLED_METADATA);
                    self.metadata_argument(op, operand);
                } else {
                    self.typed(operand);
                }
            }
            self.recorder.end(code::BUNDLE);
            operands = rest;
        }
    }
}
