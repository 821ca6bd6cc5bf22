//! Powers with a constant exponent, as arithmetic.
//!
//! Without fast-math flags, only those are replaced that one correctly rounded operation gives.
//! Where the call may set `errno`, it still runs for the few results that are not normal numbers.

use clave_ir::{
    Attr, Block, BlockPosition, Constant, ConstantKind, Editor, Effects, Flags, Int, Op, Opcode,
    Operator, Position, Predicate, Type, Value, key,
};

use crate::Environment;
use crate::analysis::effects;

/// The largest exponent that becomes multiplications, where the flags allow that.
const LARGEST_EXPONENT: f64 = 32.0;

/// Replaces the result of `call`, which is a `pow` or a `powi`.
pub(super) fn simplify(editor: &mut Editor, call: Op, environment: &dyn Environment) {
    let (&[_, base, exponent], Some(result)) =
        (editor.operands(call), editor.results(call).first())
    else {
        return;
    };
    let is_integral = editor.type_of(exponent).is_int();
    let Some(exponent) = editor.as_constant(exponent).and_then(number) else { return };
    let ty = editor.type_of(result);
    let sets_errno = effects(editor, call, environment).contains(Effects::WRITE);
    if !editor.is_used(result)
        || ty != editor.type_of(base)
        || sets_errno && editor.region_count() > 1
    {
        return;
    }
    let mut formula =
        Formula { flags: editor.operator(call).flags & Flags::FAST, editor, call, ty };
    let Some(power) = formula.power(base, exponent, is_integral) else { return };
    if sets_errno && exponent != 0.0 && exponent != 1.0 {
        formula.editor.replace_all_uses(result, power);
        formula.keep_call_for_errors(base, exponent, power);
    } else {
        editor.replace_with_value(call, power);
    }
}

fn number(constant: &Constant) -> Option<f64> {
    if let Some(integer) = constant.as_int() {
        return Some(integer.to_i64()? as f64);
    }
    let ConstantKind::Float(bits) = &constant.kind else { return None };
    match constant.ty {
        Type::F32 => Some(f32::from_bits(bits.to_u64()? as u32).into()),
        Type::F64 => Some(f64::from_bits(bits.to_u64()?)),
        _ => None,
    }
}

/// Creates arithmetic before a call.
struct Formula<'a> {
    editor: &'a mut Editor,
    call: Op,
    ty: Type,
    flags: Flags,
}

impl Formula<'_> {
    fn power(&mut self, base: Value, exponent: f64, is_integral: bool) -> Option<Value> {
        let is_small_integer = exponent.fract() == 0.0 && exponent.abs() <= LARGEST_EXPONENT;
        match exponent {
            0.0 => Some(self.constant(1.0)),
            0.5 => Some(self.root(base)),
            -1.0 | 1.0 | 2.0 => Some(self.product(base, exponent)),
            // These are the very products that `powi` computes.
            -4.0..=4.0 if is_integral => Some(self.product(base, exponent)),
            _ if is_small_integer && self.flags.contains(Flags::APPROXIMATE) => {
                Some(self.product(base, exponent))
            }
            _ => None,
        }
    }

    /// Unlike a square root, this power is positive for -0 and for minus infinity.
    fn root(&mut self, base: Value) -> Value {
        let flags = std::mem::take(&mut self.flags);
        let root = self.apply(Opcode::Sqrt, &[base]);
        let root = self.apply(Opcode::FAbs, &[root]);
        if flags.contains(Flags::NO_INFINITIES) {
            return root;
        }
        let is_lowest = self.compare(Predicate::Oeq, base, f64::NEG_INFINITY);
        let infinity = self.constant(f64::INFINITY);
        self.apply(Opcode::Select, &[is_lowest, infinity, root])
    }

    /// Squares and multiplies, from the highest bit of `exponent` down.
    fn product(&mut self, base: Value, exponent: f64) -> Value {
        let count = exponent.abs() as u32;
        let mut product = base;
        for bit in (0..count.ilog2()).rev() {
            product = self.apply(Opcode::FMul, &[product, product]);
            if count >> bit & 1 == 1 {
                product = self.apply(Opcode::FMul, &[product, base]);
            }
        }
        if exponent > 0.0 {
            return product;
        }
        let one = self.constant(1.0);
        self.apply(Opcode::FDiv, &[one, product])
    }

    /// Moves the call to a block that runs only if `power` has overflowed, has underflowed, or is
    /// no number.
    fn keep_call_for_errors(&mut self, base: Value, exponent: f64, power: Value) {
        let smallest =
            if self.ty == Type::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        // A flag could make the power poison just where it is tested.
        self.flags = Flags::empty();
        let power =
            self.editor.compute(Position::Before(self.call), Opcode::Freeze, &[power], self.ty);
        let size = if exponent == 2.0 { power } else { self.apply(Opcode::FAbs, &[power]) };
        let is_large = self.compare(Predicate::FloatUge, size, f64::INFINITY);
        let is_small = self.compare(Predicate::Olt, size, smallest);
        let home = self.editor.block_of(self.call).expect("a call stands in a block");
        let rest = self
            .editor
            .split_block(self.editor.next_op(self.call).expect("a block ends in a terminator"));
        let slow = self.editor.split_block(self.call);
        self.editor.jump(slow, rest, &[]);
        let [lower, tiny] = [(); 2].map(|()| self.editor.create_block(BlockPosition::Before(slow)));
        self.branch(home, is_large, slow, lower);
        self.branch(lower, is_small, tiny, rest);
        // A power of zero is exact.
        let zero = self.constant(0.0);
        let is_inexact = self.editor.compute(
            Position::End(tiny),
            Operator::compare(Predicate::Une),
            &[base, zero],
            Type::I1,
        );
        self.branch(tiny, is_inexact, slow, rest);
    }

    fn branch(&mut self, block: Block, condition: Value, seldom: Block, mostly: Block) {
        let weight = |weight| Attr::from(&Constant::integer(Type::I32, weight));
        let weights = Attr::list(&[Attr::string("branch_weights"), weight(1), weight(2000)]);
        let operator = Operator::new(Opcode::Branch).with_attribute(key::PROFILE, weights);
        let branch =
            self.editor.create_like(self.call, Position::End(block), operator, &[condition], &[]);
        self.editor.set_successors(branch, &[(seldom, &[]), (mostly, &[])]);
    }

    fn apply(&mut self, opcode: Opcode, operands: &[Value]) -> Value {
        self.editor.compute(
            Position::Before(self.call),
            Operator::new(opcode).with_flags(self.flags),
            operands,
            self.ty,
        )
    }

    fn compare(&mut self, predicate: Predicate, value: Value, bound: f64) -> Value {
        let bound = self.constant(bound);
        self.editor.compute(
            Position::Before(self.call),
            Operator::compare(predicate),
            &[value, bound],
            Type::I1,
        )
    }

    fn constant(&mut self, number: f64) -> Value {
        let bits = if self.ty == Type::F32 {
            Int::from_u64(32, (number as f32).to_bits().into())
        } else {
            Int::from_u64(64, number.to_bits())
        };
        self.editor.constant(Constant { ty: self.ty, kind: ConstantKind::Float(bits) })
    }
}
