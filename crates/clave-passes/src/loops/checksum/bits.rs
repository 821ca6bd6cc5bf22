//! Runs a loop on symbols, for as long as each bit is an exclusive or of the bits that enter it.

use clave_ir::{Editor, Op, Opcode, Predicate, Value};
use rustc_hash::FxHashMap;

use crate::loops::{Carried, SimpleLoop};

/// The exclusive or of some symbols, and perhaps of 1.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Bit {
    pub symbols: u128,
    pub is_flipped: bool,
}

impl Bit {
    const ZERO: Self = Self::constant(false);
    const ONE: Self = Self::constant(true);

    const fn constant(is_set: bool) -> Self {
        Self { symbols: 0, is_flipped: is_set }
    }

    fn xor(self, other: Self) -> Self {
        Self {
            symbols: self.symbols ^ other.symbols,
            is_flipped: self.is_flipped != other.is_flipped,
        }
    }

    /// The conjunction, if one of the two is a constant.
    fn and(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::ZERO, _) | (_, Self::ZERO) => Some(Self::ZERO),
            (Self::ONE, bit) | (bit, Self::ONE) => Some(bit),
            _ => None,
        }
    }
}

/// The bits of the values of one round, from the lowest.
pub(super) struct Symbols<'a> {
    editor: &'a Editor,
    known: FxHashMap<Value, Vec<Bit>>,
}

impl<'a> Symbols<'a> {
    /// Gives each bit of `inputs`, of which there are at most two, a symbol.
    pub fn new(editor: &'a Editor, inputs: &[Carried]) -> Option<Self> {
        let mut known = FxHashMap::default();
        let mut first = 0;
        for input in inputs {
            let width = editor.type_of(input.current).int_width().filter(|&width| width <= 64)?;
            let symbol = |index: u32| Bit { symbols: 1_u128 << index, is_flipped: false };
            known.insert(input.current, (first..first + width).map(symbol).collect());
            first += width;
        }
        Some(Self { editor, known })
    }

    pub fn of(&self, value: Value) -> Option<Vec<Bit>> {
        match self.editor.as_int(value) {
            Some(int) if int.width() <= 64 => {
                Some((0..int.width()).map(|index| Bit::constant(int.bit(index))).collect())
            }
            _ => self.known.get(&value).cloned(),
        }
    }

    /// Gives `inputs` their next values, unless one of those has no such form.
    pub fn run_round(&mut self, subject: &SimpleLoop<'_>, inputs: &[Carried]) -> Option<()> {
        for op in subject.ops(self.editor) {
            if let Some(bits) = self.evaluate(op) {
                self.known.insert(self.editor.result(op), bits);
            }
        }
        let nexts = inputs.iter().map(|input| Some((input.current, self.of(input.next)?)));
        self.known = nexts.collect::<Option<_>>()?;
        Some(())
    }

    fn evaluate(&self, op: Op) -> Option<Vec<Bit>> {
        let editor = self.editor;
        let width =
            editor.type_of(editor.results(op).first()?).int_width().filter(|&it| it <= 64)?
                as usize;
        let operands = editor.operands(op);
        let first = self.of(*operands.first()?)?;
        let sign = *first.last()?;
        let pairs = || Some(first.iter().copied().zip(self.of(operands[1])?));
        let amount =
            || usize::try_from(editor.as_int(operands[1])?.to_u64()?).ok().filter(|&it| it < width);
        let from = |start: usize, filler: Bit| {
            Some(
                (start..start + width)
                    .map(|index| first.get(index).copied().unwrap_or(filler))
                    .collect(),
            )
        };
        match editor.opcode(op) {
            Opcode::Xor => Some(pairs()?.map(|(left, right)| left.xor(right)).collect()),
            Opcode::And => pairs()?.map(|(left, right)| left.and(right)).collect(),
            Opcode::Or => {
                pairs()?.map(|(left, right)| Some(left.xor(right).xor(left.and(right)?))).collect()
            }
            Opcode::Trunc | Opcode::ZExt => from(0, Bit::ZERO),
            Opcode::SExt => from(0, sign),
            Opcode::LShr => from(amount()?, Bit::ZERO),
            Opcode::AShr => from(amount()?, sign),
            Opcode::Shl => {
                Some([&vec![Bit::ZERO; amount()?], &first[..width - amount()?]].concat())
            }
            Opcode::Sub if first.iter().all(|&bit| bit == Bit::ZERO) => {
                Some(vec![lowest_alone(&self.of(operands[1])?)?; width])
            }
            Opcode::Mul => {
                let factor = lowest_alone(&first)?;
                self.of(operands[1])?.into_iter().map(|bit| bit.and(factor)).collect()
            }
            Opcode::Select => {
                let arms = self.of(operands[1])?.into_iter().zip(self.of(operands[2])?);
                arms.map(|(chosen, other)| Some(other.xor(first[0].and(chosen.xor(other))?)))
                    .collect()
            }
            Opcode::IntCompare => {
                let bound = editor.as_int(operands[1])?;
                let variable: Vec<Bit> =
                    first.iter().copied().filter(|&bit| bit != Bit::ZERO).collect();
                let only = if let [only] = variable[..] { Some(only) } else { None };
                Some(vec![match editor.operator(op).predicate? {
                    Predicate::Slt if bound.is_zero() => sign,
                    Predicate::Sgt if bound.is_ones() => sign.xor(Bit::ONE),
                    Predicate::Sge if bound.is_zero() => sign.xor(Bit::ONE),
                    Predicate::Ne if bound.is_zero() => only?,
                    Predicate::Eq if bound.is_zero() => only?.xor(Bit::ONE),
                    _ => return None,
                }])
            }
            _ => None,
        }
    }
}

/// The lowest of `bits`, if all others are zero.
fn lowest_alone(bits: &[Bit]) -> Option<Bit> {
    bits[1..].iter().all(|&bit| bit == Bit::ZERO).then_some(bits[0])
}
