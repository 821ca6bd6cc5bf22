//! The record of each instruction but a call.

use clave_ir::{
    AtomicOrdering, Attr, Flags, Op, Opcode, Operator, Shape, Traits, Type, TypeKind, Value, key,
};

use super::function::Encoder;
use super::records::Need;
use crate::bitcode::codes::function as code;
use crate::bitcode::numbers::{
    ALLOCA_HAS_SUBJECT, ALLOCA_MARKS, CASTS, FLOAT_OPERATIONS, INTEGER_OPERATIONS, ORDERINGS,
    PREDICATES, encode_alignment, encode_flags, number,
};
use crate::encoded::has_instruction;
use crate::print::name_bytes;
use crate::syntax::words;

/// The scope of an atomic operation that names none.
const SYSTEM_SCOPE: u64 = 1;

impl Encoder<'_, '_> {
    /// Records `op` with its debug records, its location and its attachments.
    #[inline]
    pub(super) fn operation(&mut self, op: Op) {
        let body = self.body;
        let operator = body.operator(op);
        let opcode = operator.opcode;
        if opcode == Opcode::Constant {
            return self.hold_records(op);
        }
        if !has_instruction(body, op) {
            return self.recorder.refuse(format!("`{}`", opcode.name()));
        }
        self.hold_records(op);
        let result = body.results(op).first().map(|result| body.type_of(result));
        let code = self.instruction(op, result.unwrap_or(Type::VOID));
        self.recorder.end(code);
        self.position += u32::from(result.is_some());
        self.annotate(operator.attributes, self.origins.sources.op(op), opcode);
        self.release_records();
    }

    /// Records the operands of `op`, and gives its code.
    #[inline]
    fn instruction(&mut self, op: Op, result: Type) -> u32 {
        let operator = self.body.operator(op);
        let operands = self.body.operands(op);
        match (operator.opcode, operands) {
            (Opcode::Load, &[address]) => {
                self.typed(address);
                self.recorder.ty(result);
                if self.access(operator) { code::ATOMIC_LOAD } else { code::LOAD }
            }
            (Opcode::Store, &[value, address]) => {
                self.typed(address);
                self.typed(value);
                if self.access(operator) { code::ATOMIC_STORE } else { code::STORE }
            }
            (Opcode::GetElementPtr, _) => {
                self.recorder.number(self.flag_bits(operator));
                self.recorder.ty(operator.subject);
                self.all_typed(operands);
                code::ELEMENT_ADDRESS
            }
            (Opcode::Call | Opcode::Invoke | Opcode::CallBranch, _) => self.call(op),
            (Opcode::Alloca, &[count]) => self.alloca(operator, count, result),
            (Opcode::Fence | Opcode::CompareExchange | Opcode::AtomicRmw, _) => {
                self.atomic(operator, operands)
            }
            (opcode, _) if opcode.is(Traits::TERMINATOR | Traits::PAD) => self.control(op, result),
            (opcode, _) if opcode.info().llvm.starts_with("llvm.") => self.intrinsic(op, result),
            _ => self.computation(operator, operands, result),
        }
    }

    #[inline]
    pub(super) fn flag_bits(&self, operator: &Operator) -> u64 {
        let opcode = operator.opcode;
        let flags = operator.flags & opcode.info().flags & Flags::PROMISES;
        if flags.is_empty() {
            return 0;
        }
        encode_flags(opcode, self.version.known_flags(opcode, flags))
    }

    /// The number for `meaning`, which a verified operation has.
    #[inline]
    fn look_up<T: PartialEq>(&mut self, table: &[(u64, T)], meaning: T) {
        match number(table, meaning) {
            Some(number) => self.recorder.number(number),
            None => self.recorder.refuse("this operation"),
        }
    }

    fn computation(&mut self, operator: &Operator, operands: &[Value], result: Type) -> u32 {
        let opcode = operator.opcode;
        let code = match (opcode.info().shape, operands) {
            (shape @ (Shape::Int(_) | Shape::Float(_) | Shape::Compare), &[left, right]) => {
                self.typed(left);
                self.value(right);
                match (shape, operator.predicate) {
                    (_, Some(predicate)) => self.look_up(&PREDICATES, predicate),
                    (Shape::Int(_), _) => self.look_up(&INTEGER_OPERATIONS, opcode),
                    _ => self.look_up(&FLOAT_OPERATIONS, opcode),
                }
                if shape == Shape::Compare { code::COMPARE } else { code::BINARY }
            }
            (Shape::Cast, &[operand]) => {
                self.typed(operand);
                self.recorder.ty(result);
                self.look_up(&CASTS, opcode);
                code::CAST
            }
            _ => self.special_computation(operator, operands, result),
        };
        self.recorder.unless_zero(self.flag_bits(operator));
        code
    }

    fn special_computation(
        &mut self,
        operator: &Operator,
        operands: &[Value],
        result: Type,
    ) -> u32 {
        let code = match operator.opcode {
            Opcode::FNeg => code::UNARY,
            Opcode::Select => code::SELECT,
            Opcode::Freeze => code::FREEZE,
            Opcode::VaArg => code::VA_ARG,
            Opcode::ExtractValue => code::EXTRACT_VALUE,
            Opcode::InsertValue => code::INSERT_VALUE,
            Opcode::ExtractElement => code::EXTRACT_ELEMENT,
            Opcode::InsertElement => code::INSERT_ELEMENT,
            _ => code::SHUFFLE,
        };
        match (code, operands) {
            (code::UNARY, &[operand]) => {
                self.typed(operand);
                self.recorder.number(0u32);
            }
            (code::VA_ARG, &[list]) => {
                self.recorder.ty(self.body.type_of(list));
                self.value(list);
                self.recorder.ty(result);
            }
            (code::SELECT, &[last, first, second]) | (_, &[first, second, last]) => {
                self.typed(first);
                self.value(second);
                self.typed(last);
            }
            _ => self.all_typed(operands),
        }
        let indices = operator.attributes.get(key::INDICES).map_or(&[][..], Attr::items);
        self.recorder.numbers(indices.iter().filter_map(|index| Some(index.as_int()? as u64)));
        code
    }

    fn alloca(&mut self, operator: &Operator, count: Value, result: Type) -> u32 {
        let align = encode_alignment(operator.align);
        let marks = super::marks_of(&ALLOCA_MARKS, operator.flags);
        let place = self.place(count);
        self.recorder.ty(operator.subject);
        self.recorder.ty(self.body.type_of(count));
        self.recorder.absolute(place);
        self.recorder.number(align & 0x1f | marks | ALLOCA_HAS_SUBJECT | align >> 5 << 8);
        self.recorder.number(result.address_space().unwrap_or(0));
        code::ALLOCA
    }

    /// What ends a load or a store. Gives whether it is atomic.
    #[inline]
    fn access(&mut self, operator: &Operator) -> bool {
        self.recorder.number(encode_alignment(operator.align));
        self.recorder.number(operator.flags.contains(Flags::VOLATILE));
        let is_atomic = operator.ordering != AtomicOrdering::NotAtomic;
        if is_atomic {
            self.ordering_and_scope(operator);
        }
        is_atomic
    }

    fn ordering_and_scope(&mut self, operator: &Operator) {
        self.look_up(&ORDERINGS, operator.ordering);
        match operator.attributes.get(key::SYNC_SCOPE).and_then(Attr::as_name) {
            Some(scope) => self.recorder.need(Need::SyncScope(scope)),
            None => self.recorder.number(SYSTEM_SCOPE),
        }
    }

    fn atomic(&mut self, operator: &Operator, operands: &[Value]) -> u32 {
        let word = |key| operator.attributes.get(key).map_or(&[][..], name_bytes);
        let is_volatile = operator.flags.contains(Flags::VOLATILE);
        let code = match *operands {
            [address, expected, new] => {
                self.all_typed(&[address, expected]);
                self.value(new);
                self.recorder.number(is_volatile);
                self.ordering_and_scope(operator);
                let failure = words::meaning(&words::ORDERINGS, word(key::FAILURE_ORDERING));
                self.look_up(&ORDERINGS, failure.unwrap_or_default());
                self.recorder.number(operator.flags.contains(Flags::WEAK));
                code::COMPARE_EXCHANGE
            }
            [_, _] => {
                self.all_typed(operands);
                let mut known = words::ATOMIC_OPERATIONS.iter();
                match known.position(|known| known.as_bytes() == word(key::OPERATION)) {
                    Some(operation) => self.recorder.number(operation as u64),
                    None => self.recorder.refuse("this atomic operation"),
                }
                self.recorder.number(is_volatile);
                self.ordering_and_scope(operator);
                code::ATOMIC_UPDATE
            }
            _ => {
                self.ordering_and_scope(operator);
                return code::FENCE;
            }
        };
        self.recorder.number(encode_alignment(operator.align));
        code
    }

    fn control(&mut self, op: Op, result: Type) -> u32 {
        let operator = self.body.operator(op);
        let operands = self.body.operands(op);
        let edges = self.body.edges(op);
        match (operator.opcode, operands) {
            (Opcode::Jump | Opcode::Branch, _) => {
                self.targets(edges.iter());
                if let &[condition] = operands {
                    self.value(condition);
                }
                code::BRANCH
            }
            (Opcode::Switch, &[value, ref cases @ ..]) => {
                self.recorder.ty(self.body.type_of(value));
                self.value(value);
                self.targets(edges.first());
                for (&case, edge) in cases.iter().zip(edges.iter().skip(1)) {
                    let place = self.place(case);
                    self.recorder.absolute(place);
                    self.targets([edge]);
                }
                code::SWITCH
            }
            (Opcode::IndirectBranch, &[address]) => {
                self.recorder.ty(self.body.type_of(address));
                self.value(address);
                self.targets(edges.iter());
                code::INDIRECT_BRANCH
            }
            (Opcode::LandingPad, clauses) => {
                self.recorder.ty(result);
                self.recorder.number(operator.flags.contains(Flags::CLEANUP));
                self.recorder.number(clauses.len() as u64);
                for &clause in clauses {
                    let is_filter =
                        matches!(self.body.type_of(clause).kind(), TypeKind::Array { .. });
                    self.recorder.number(is_filter);
                    self.typed(clause);
                }
                code::LANDING_PAD
            }
            (Opcode::Return | Opcode::Resume, _) => {
                self.all_typed(operands);
                if operator.opcode == Opcode::Return { code::RETURN } else { code::RESUME }
            }
            (_, &[pad, ref arguments @ ..]) => self.funclet(op, pad, arguments),
            (_, []) => code::UNREACHABLE,
        }
    }

    fn funclet(&mut self, op: Op, pad: Value, arguments: &[Value]) -> u32 {
        let operator = self.body.operator(op);
        let edges = self.body.edges(op);
        self.value(pad);
        let code = match operator.opcode {
            Opcode::CatchReturn => code::CATCH_RETURN,
            Opcode::CleanupReturn => code::CLEANUP_RETURN,
            Opcode::CatchSwitch => {
                let unwinds = operator.flags.contains(Flags::UNWIND_EDGE);
                self.recorder.number(edges.len() as u64 - u64::from(unwinds));
                code::CATCH_SWITCH
            }
            opcode => {
                self.recorder.number(arguments.len() as u64);
                self.all_typed(arguments);
                if opcode == Opcode::CatchPad { code::CATCH_PAD } else { code::CLEANUP_PAD }
            }
        };
        self.targets(edges.iter());
        code
    }
}
