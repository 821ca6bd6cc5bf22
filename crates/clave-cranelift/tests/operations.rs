//! Each operation gives what the constant evaluator says, at types that the machine has and lacks.

#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#![expect(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "the code is the test's own")]

use bytes::Bytes;
use clave_cranelift::{Binding, Cranelift, Image};
use clave_ir::machine::{CodeContext, CodeGenerator, Program, ProgramItem};
use clave_ir::{
    Body, Builder, Constant, ConstantKind, DataLayout, Declaration, Declarations, FloatKind, Int,
    Name, Opcode, Operator, Predicate, Shape, Symbol, Target, Type, TypeKind, eval,
};
use fastrand::Rng;

/// How many sets of operands each function gets.
const SAMPLES: usize = 24;
/// The most bytes of an operand.
const ROOM: usize = 64;

/// A module of one function, and no cache.
struct Alone;

impl Declarations for Alone {
    fn layout(&self) -> DataLayout {
        Target::host().layout().unwrap()
    }

    fn dialects(&self) -> &[&'static clave_ir::Dialect] {
        &[]
    }

    fn target(&self) -> Target {
        Target::host()
    }

    fn declaration(&self, _: Symbol) -> Option<Declaration> {
        None
    }
}

impl CodeContext for Alone {
    fn declarations(&self) -> &dyn Declarations {
        self
    }

    fn labels(&self, _: Symbol) -> Vec<Name> {
        Vec::new()
    }

    fn load(&self, _: u128) -> Option<Bytes> {
        None
    }

    fn store(&self, _: u128, _: Vec<u8>) {}
}

struct Checker {
    image: Image,
    rng: Rng,
    compared: usize,
}

/// An operation whose last operand may be a constant.
struct Case {
    operator: Operator,
    operand: Type,
    count: usize,
    constant: Option<Constant>,
    result: Type,
}

impl Case {
    fn new(operator: impl Into<Operator>, operand: Type, result: Type) -> Self {
        let operator = operator.into();
        let count = match operator.opcode.info().shape {
            Shape::Int(count) | Shape::Float(count) => count.into(),
            Shape::Compare => 2,
            _ => 1,
        };
        Self { operator, operand, count, constant: None, result }
    }

    /// A function that takes the address of the result, and those of three operands.
    fn body(&self) -> Body {
        let signature = Type::function(&[Type::PTR; 4], &[], false);
        let mut builder = Builder::new(Operator::new(Opcode::Function).with_subject(signature));
        let region = builder.add_regions(builder.root(), 1).get(0);
        let entry = builder.append_new_block(region);
        let addresses = [(); 4].map(|()| builder.add_argument(entry, Type::PTR));
        let mut operands = Vec::new();
        for &address in &addresses[1..=self.count] {
            let load = builder.append(entry, Opcode::Load, &[address], &[self.operand]);
            operands.push(builder.result(load));
        }
        if let Some(constant) = &self.constant {
            operands[self.count - 1] = builder.constant(constant.clone());
        }
        let op = builder.append(entry, self.operator, &operands, &[self.result]);
        builder.append(entry, Opcode::Store, &[builder.result(op), addresses[0]], &[]);
        builder.append(entry, Opcode::Return, &[], &[]);
        builder.finish()
    }
}

impl Checker {
    fn new() -> Self {
        Self {
            image: Image::new(Binding::Replaceable).unwrap(),
            rng: Rng::with_seed(0),
            compared: 0,
        }
    }

    fn check(&mut self, case: &Case) {
        let name = Name::new("subject");
        let symbol = Symbol::external(name);
        let body = case.body();
        let code = Cranelift::ForThisProcess.compile(symbol, &body, &Alone).unwrap();
        let declaration = Declaration::of(&body);
        let items = vec![ProgramItem { symbol, name, declaration, code: Some(&code), lines: None }];
        unsafe { self.image.load(&Program { target: Target::host(), items }) }.unwrap();
        type Operand = [u8; ROOM];
        let function: extern "C" fn(&mut Operand, &Operand, &Operand, &Operand) =
            unsafe { std::mem::transmute(self.image.address("subject").unwrap()) };

        for _ in 0..SAMPLES {
            let mut operands = [(); 3].map(|()| self.random(case.operand));
            if let Some(constant) = &case.constant {
                operands[case.count - 1] = constant.clone();
            }
            let used: Vec<_> = operands[..case.count].iter().collect();
            let expected = eval(&case.operator, &used, case.result, Alone.layout());
            let Some(expected) = expected.as_ref().and_then(in_memory) else { continue };
            let [first, second, third] =
                operands.each_ref().map(|operand| in_memory(operand).unwrap());
            let mut result = [0; ROOM];
            function(&mut result, &first, &second, &third);
            assert_eq!(result, expected, "{:?} of {used:?}", case.operator);
            self.compared += 1;
        }
    }

    fn random(&mut self, ty: Type) -> Constant {
        if let Some(count) = ty.member_count() {
            let lanes = (0..count).map(|_| self.random(ty.scalar())).collect();
            return Constant { ty, kind: ConstantKind::Aggregate(lanes) };
        }
        let Some(width) = ty.int_width() else {
            let [above, below] = [self.rng.i64(-999..999), self.rng.i64(1..9)].map(|number| {
                let whole = Constant::integer(Type::I32, number);
                eval(&Opcode::SignedToFloat.into(), &[&whole], ty, Alone.layout()).unwrap()
            });
            return eval(&Opcode::FDiv.into(), &[&above, &below], ty, Alone.layout()).unwrap();
        };
        let bits = match self.rng.u32(..4) {
            0 => Int::from_u64(width, self.rng.u64(..u64::from(width))),
            1 => Int::signed_min(width).wrapping_sub(&Int::from_u64(width, self.rng.u64(..2))),
            _ => Int::from_u128(width, self.rng.u128(..)).shift_right_signed(self.rng.u32(..width)),
        };
        Constant::int(ty, if self.rng.u32(..4) == 0 { bits.complement() } else { bits })
    }
}

/// The bytes of a constant that has no poison in it.
fn in_memory(constant: &Constant) -> Option<[u8; ROOM]> {
    let width = Alone.layout().bit_size(constant.ty)? as u32;
    let bits = eval(&Opcode::Bitcast.into(), &[constant], Type::int(width), Alone.layout())?;
    let mut bytes = bits.as_int()?.unsigned().to_bytes_le().1;
    bytes.resize(ROOM, 0);
    bytes.try_into().ok()
}

fn vector(length: u32, element: Type) -> Type {
    Type::new(TypeKind::Vector { element, length, scalable: false })
}

fn integer_types() -> Vec<Type> {
    let mut types = [1, 7, 8, 32, 48, 64, 96, 128, 200].map(Type::int).to_vec();
    types.extend([
        vector(16, Type::I8),
        vector(3, Type::I32),
        vector(4, Type::I64),
        vector(4, Type::I1),
    ]);
    types
}

fn float_types() -> Vec<Type> {
    let mut kinds = vec![FloatKind::BFloat, FloatKind::Single, FloatKind::Double, FloatKind::Quad];
    if cfg!(target_arch = "x86_64") {
        kinds.push(FloatKind::X87);
    }
    kinds.into_iter().map(Type::float).chain([vector(2, Type::F32), vector(4, Type::F64)]).collect()
}

fn width(ty: Type) -> u64 {
    Alone.layout().bit_size(ty.scalar()).unwrap()
}

fn opcodes(has_shape: impl Fn(Shape) -> bool) -> impl Iterator<Item = Opcode> {
    let is_wanted =
        move |opcode: &Opcode| !opcode.info().llvm.is_empty() && has_shape(opcode.info().shape);
    Opcode::BUILT_IN.iter().copied().filter(is_wanted)
}

fn divides(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem)
}

#[test]
fn integer_arithmetic_and_comparisons() {
    let mut checker = Checker::new();
    for ty in integer_types() {
        for opcode in opcodes(|shape| matches!(shape, Shape::Int(_))) {
            let needs_division = divides(opcode) || opcode.info().shape == Shape::Int(3);
            let is_invalid = opcode == Opcode::ByteSwap && !width(ty).is_multiple_of(16);
            if !is_invalid && (!needs_division || width(ty) <= 128) {
                checker.check(&Case::new(opcode, ty, ty));
            }
        }
        for (predicate, _) in Predicate::INT {
            checker.check(&Case::new(Operator::compare(predicate), ty, ty.with_scalar(Type::I1)));
        }
    }
    assert!(checker.compared > 8000);
}

#[test]
fn division_by_constants() {
    let mut checker = Checker::new();
    for ty in [Type::I8, Type::I32, Type::int(40), Type::I64] {
        for opcode in opcodes(|shape| shape == Shape::Int(2)).filter(|&opcode| divides(opcode)) {
            let mut divisors = [1, -1, 2, -8, 3, 7, -7, 10, 641]
                .map(|number| Constant::integer(ty, number))
                .to_vec();
            divisors.extend((0..8).map(|_| checker.random(ty)));
            for divisor in divisors {
                checker.check(&Case { constant: Some(divisor), ..Case::new(opcode, ty, ty) });
            }
        }
    }
    assert!(checker.compared > 5000);
}

#[test]
fn float_arithmetic_and_comparisons() {
    let mut checker = Checker::new();
    for ty in float_types() {
        for opcode in opcodes(|shape| matches!(shape, Shape::Float(_))) {
            checker.check(&Case::new(opcode, ty, ty));
        }
        for (predicate, _) in Predicate::FLOAT {
            checker.check(&Case::new(Operator::compare(predicate), ty, ty.with_scalar(Type::I1)));
        }
    }
    assert!(checker.compared > 5000);
}

#[test]
fn casts() {
    let mut checker = Checker::new();
    let types = [integer_types(), float_types()].concat();
    for &from in &types {
        for &lane in types.iter().filter(|ty| !ty.is_vector()) {
            let to = from.with_scalar(lane);
            let has_float = !from.scalar().is_int() || !lane.is_int();
            let is_too_wide = has_float && width(from).max(width(to)) > 128;
            if is_too_wide || Alone.layout().store_size(to) > Some(ROOM as u64) {
                continue;
            }
            for opcode in opcodes(|shape| shape == Shape::Cast) {
                if clave_ir::verify::cast_fault(opcode, from, to).is_none() {
                    checker.check(&Case::new(opcode, from, to));
                }
            }
        }
    }
    assert!(checker.compared > 6000);
}
