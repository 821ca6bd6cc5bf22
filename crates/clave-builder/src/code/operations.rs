//! The common operations, each with the type of its result worked out.

use clave_ir::{Attr, Constant, Opcode, Operator, Predicate, Spelling, Symbol, Type, key};

use super::{FunctionBuilder, Value};
use crate::{Function, Global, checks, constants};

macro_rules! binary {
    ($($method:ident: $opcode:ident, $summary:literal;)*) => {$(
        #[doc = $summary]
        pub fn $method(&mut self, left: Value, right: Value) -> Value {
            self.binary(Opcode::$opcode, left, right)
        }
    )*};
}

impl FunctionBuilder {
    /// An integer constant of type `ty`.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.constant(constants::int(ty, value))
    }

    /// A constant of type `f64`.
    pub fn double(&mut self, value: f64) -> Value {
        self.constant(constants::double(value))
    }

    /// The address of `text` and a zero byte, for reading only.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Value {
        let literal = Global::literal(text.as_ref());
        let address = Constant::symbol(Symbol::external(literal.name));
        self.literals.push(literal);
        self.constant(address)
    }

    /// The address of the function or variable that the module calls `name`.
    pub fn address_of(&mut self, name: &str) -> Value {
        self.constant(constants::address_of(name))
    }

    binary! {
        add: Add, "The wrapping sum.";
        sub: Sub, "The wrapping difference.";
        mul: Mul, "The wrapping product.";
        sdiv: SDiv, "The signed quotient, rounded to zero.";
        udiv: UDiv, "The unsigned quotient.";
        srem: SRem, "The remainder with the sign of the dividend.";
        urem: URem, "The unsigned remainder.";
        and: And, "Bitwise and.";
        or: Or, "Bitwise or.";
        xor: Xor, "Bitwise exclusive or.";
        shl: Shl, "A shift to the left.";
        lshr: LShr, "A shift to the right that fills with zeros.";
        ashr: AShr, "A shift to the right that fills with the sign.";
        fadd: FAdd, "The sum of floats.";
        fsub: FSub, "The difference of floats.";
        fmul: FMul, "The product of floats.";
        fdiv: FDiv, "The quotient of floats.";
    }

    /// Any operation whose result has the type of its one operand, such as `Opcode::Sqrt`.
    pub fn unary(&mut self, operator: impl Into<Operator>, operand: Value) -> Value {
        let ty = self.type_of(operand);
        self.compute(operator, &[operand], ty)
    }

    /// Any operation whose result has the type of its first operand.
    pub fn binary(&mut self, operator: impl Into<Operator>, left: Value, right: Value) -> Value {
        let ty = self.type_of(left);
        self.compute(operator, &[left, right], ty)
    }

    /// Compares integers, pointers or floats, and gives an `i1`.
    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let ty = self.type_of(left);
        let mut operator = Operator::compare(predicate);
        if ty.scalar().is_pointer() {
            operator.spelling = Spelling::Llvm;
        }
        self.compute(operator, &[left, right], ty.with_scalar(Type::I1))
    }

    /// `if_true` or `if_false`, by a `condition` of type `i1`.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.type_of(if_true);
        self.compute(Opcode::Select, &[condition, if_true, if_false], ty)
    }

    /// `value` as a `ty`, by a cast such as `Opcode::SExt`.
    pub fn cast(&mut self, cast: Opcode, value: Value, ty: Type) -> Value {
        self.compute(cast, &[value], ty)
    }

    /// The member at `index` of a structure or an array.
    pub fn extract(&mut self, aggregate: Value, index: u32) -> Value {
        let whole = self.type_of(aggregate);
        // The verifier says so if there is no such member.
        let ty = whole.member(index.into()).unwrap_or(whole);
        self.compute(at_index(Opcode::ExtractValue, index), &[aggregate], ty)
    }

    /// `aggregate` with `member` at `index`.
    pub fn insert(&mut self, aggregate: Value, index: u32, member: Value) -> Value {
        self.binary(at_index(Opcode::InsertValue, index), aggregate, member)
    }

    /// The address of room on the stack for one `ty`, which lasts until the function returns.
    pub fn stack_slot(&mut self, ty: Type) -> Value {
        self.require_types(&[ty]);
        let count = self.int(Type::I32, 1);
        let slot = self.create(of_llvm(Opcode::Alloca).with_subject(ty), &[count], &[Type::PTR]);
        self.builder.place(slot, self.entry());
        Value(self.owner, self.builder.result(slot))
    }

    /// The `ty` at `address`.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.compute(of_llvm(Opcode::Load), &[address], ty)
    }

    /// Puts `value` at `address`.
    pub fn store(&mut self, value: Value, address: Value) {
        self.append(of_llvm(Opcode::Store), &[value, address], &[]);
    }

    /// The address of the field at `index` of the `structure` at `base`.
    pub fn field_address(&mut self, structure: Type, base: Value, index: u32) -> Value {
        let indices = [0, index].map(|index| self.int(Type::I32, index.into()));
        self.address(structure, &[base, indices[0], indices[1]])
    }

    /// The address `index` values of type `element` after `base`.
    pub fn element_address(&mut self, element: Type, base: Value, index: Value) -> Value {
        self.address(element, &[base, index])
    }

    fn address(&mut self, ty: Type, operands: &[Value]) -> Value {
        self.require_types(&[ty]);
        self.compute(of_llvm(Opcode::GetElementPtr).with_subject(ty), operands, Type::PTR)
    }

    /// The results of a call. The module must define or declare `callee`.
    pub fn call(&mut self, callee: Function, arguments: &[Value]) -> Vec<Value> {
        let address = self.constant(Constant::symbol(Symbol::external(callee.name)));
        self.call_indirect(callee.signature(), address, arguments)
    }

    /// The results of calling the function of type `signature` at `address`.
    pub fn call_indirect(
        &mut self,
        signature: Type,
        address: Value,
        arguments: &[Value],
    ) -> Vec<Value> {
        self.require(checks::signature(signature));
        let spelling = if signature.is_variadic() { Spelling::Llvm } else { Spelling::Default };
        let operator = Operator { subject: signature, spelling, ..Opcode::Call.into() };
        self.operation(operator, &[&[address], arguments].concat(), signature.results())
    }
}

/// An operator that only MLIR's `llvm` dialect spells.
fn of_llvm(opcode: Opcode) -> Operator {
    Operator { spelling: Spelling::Llvm, ..opcode.into() }
}

fn at_index(opcode: Opcode, index: u32) -> Operator {
    of_llvm(opcode).with_attribute(key::INDICES, Attr::list(&[Attr::int(index.into())]))
}
