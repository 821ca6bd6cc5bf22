//! Constants that hold others. They are built on demand, since they may name any value, later ones
//! too.

use std::sync::Arc;

use clave_ir::{Attr, Constant, ConstantKind, Flags, Opcode, Operator, Span, Type, limits};
use rustc_hash::FxHashMap;

use super::Module;
use super::pool::{Pooled, aggregate, splatted, unsuited};
use crate::bitcode::codes::constant::*;
use crate::bitcode::damaged;
use crate::bitcode::numbers::{
    ASSEMBLY_FLAGS, CASTS, INTEGER_OPERATIONS, PREDICATES, decode_flags,
};
use crate::bitcode::operands::{Operands, characters, unknown};
use crate::draft::{results, retired};
use crate::keys;
use crate::parse::{assembly_constant, mismatch, tagged_constant, too_deep};
use crate::syntax::{Parse, code, fault};

/// The most parts that one constant may have, beyond [`PARTS_PER_BYTE`] for each byte of its file.
/// Constants share their parts, so a few bytes could stand for more than any output can hold.
const MOST_PARTS: u64 = 1 << 20;
const PARTS_PER_BYTE: u64 = 256;

/// Builds the constants that one item uses.
pub(super) struct Constants<'a> {
    module: &'a Module,
    /// The constants of the item's function, and the number of the first.
    own: &'a [Pooled],
    first_own: u64,
    /// The composite constants so far, each with its number of parts and its height.
    built: FxHashMap<u64, (Constant, u64, usize)>,
    /// The parts of the current constant so far.
    parts: u64,
    /// The constants that are being built, each a part of the one before.
    open: Vec<u64>,
    /// The most of those that there have been since the last was opened.
    deepest: usize,
    has_met_retired: bool,
}

impl<'a> Constants<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self::with_own(module, &[], 0)
    }

    pub fn with_own(module: &'a Module, own: &'a [Pooled], first_own: u64) -> Self {
        Self {
            module,
            own,
            first_own,
            built: FxHashMap::default(),
            parts: 0,
            open: Vec::new(),
            deepest: 0,
            has_met_retired: false,
        }
    }

    /// Whether the value `number` is a constant.
    pub fn has(&self, number: u64) -> bool {
        number < self.module.value_count() as u64
            || number.wrapping_sub(self.first_own) < self.own.len() as u64
    }

    /// The constant that is the value `number`.
    #[inline]
    pub fn get(&mut self, number: u64) -> Parse<Constant> {
        let constant = self.operand(number)?;
        if self.has_met_retired
            && let Some(opcode) = retired::retired_in(&constant)
        {
            return Err(fault(code::SYNTAX, Span::default(), retired::refusal(opcode)));
        }
        Ok(constant)
    }

    /// The same for an operand of an instruction, which may be [retired].
    #[inline]
    pub fn operand(&mut self, number: u64) -> Parse<Constant> {
        self.parts = 0;
        self.open.clear();
        self.part(number)
    }

    #[inline]
    fn part(&mut self, number: u64) -> Parse<Constant> {
        self.parts += 1;
        let module = self.module;
        let Some(index) = number.checked_sub(module.addresses.len() as u64) else {
            return Ok(module.addresses[number as usize].clone());
        };
        let pooled = match module.constants.entries.get(index as usize) {
            Some(pooled) => pooled,
            None => {
                let own = self.own.get(number.wrapping_sub(self.first_own) as usize);
                own.ok_or_else(|| unknown("constant", number))?
            }
        };
        match pooled {
            Pooled::Plain(constant) => {
                self.parts += match &constant.kind {
                    ConstantKind::Aggregate(members) => members.len() as u64,
                    ConstantKind::Bytes(bytes) => bytes.len() as u64,
                    _ => 0,
                };
                Ok(constant.clone())
            }
            Pooled::Composite { ty, code, operands } => {
                self.remembered(number, *ty, *code, Operands(operands))
            }
        }
    }

    fn remembered(
        &mut self,
        number: u64,
        ty: Type,
        code: u32,
        operands: Operands<'_>,
    ) -> Parse<Constant> {
        if self.open.contains(&number) {
            return Err(damaged("a constant holds itself"));
        }
        let depth = self.open.len();
        if !self.built.contains_key(&number) && depth < limits::NESTING {
            let parts = std::mem::take(&mut self.parts);
            let deepest = std::mem::replace(&mut self.deepest, depth);
            self.open.push(number);
            let constant = self.composite(ty, code, operands)?;
            self.open.pop();
            if constant.ty != ty {
                return Err(unsuited());
            }
            let own_parts = std::mem::replace(&mut self.parts, parts);
            let height = std::mem::replace(&mut self.deepest, deepest) + 1 - depth;
            self.built.insert(number, (constant, own_parts, height));
        }
        let built = self.built.get(&number).filter(|built| depth + built.2 <= limits::NESTING);
        let (constant, parts, height) = built.ok_or_else(|| too_deep(Span::default()))?;
        self.parts += parts;
        self.deepest = self.deepest.max(depth + height - 1);
        if self.parts > MOST_PARTS + PARTS_PER_BYTE * self.module.stream.len() as u64 {
            return Err(fault(code::LIMIT, Span::default(), "a constant is too large"));
        }
        Ok(constant.clone())
    }

    fn next(&mut self, operands: &mut Operands<'_>) -> Parse<Constant> {
        self.part(operands.next()?)
    }

    /// A type, which the constant after it knows itself.
    fn next_typed(&mut self, operands: &mut Operands<'_>) -> Parse<Constant> {
        operands.next()?;
        self.next(operands)
    }

    fn composite(&mut self, ty: Type, code: u32, mut record: Operands<'_>) -> Parse<Constant> {
        let operands = &mut record;
        let mut target = None;
        let (operator, parts) = match code {
            AGGREGATE => return self.members(ty, operands.rest()),
            BLOCK_ADDRESS => return self.block_address(operands),
            ASSEMBLY => return assembly(operands),
            SIGNED_POINTER | DEACTIVATED_SIGNED_POINTER => return self.signed_pointer(operands),
            LOCAL_EQUIVALENT | NO_CFI => {
                let symbol = self.next_typed(operands)?;
                symbol.as_symbol().ok_or_else(unsuited)?;
                let word = if code == NO_CFI { "no_cfi" } else { "dso_local_equivalent" };
                return Ok(tagged_constant(word.as_bytes(), &[symbol]));
            }
            CAST => {
                target = Some(ty);
                (operands.among(&CASTS, "cast")?.into(), vec![self.next_typed(operands)?])
            }
            BINARY => {
                let opcode = operands.among(&INTEGER_OPERATIONS, "operation")?;
                let parts = vec![self.next(operands)?, self.next(operands)?];
                (Operator::new(opcode).with_flags(decode_flags(opcode, operands.or_zero())), parts)
            }
            PLAIN_ADDRESS | IN_BOUNDS_ADDRESS | INDEX_RANGE_ADDRESS | RANGE_ADDRESS | ADDRESS => {
                let operator = self.address_operator(code, operands)?;
                let mut parts = Vec::with_capacity(operands.0.len() / 2);
                while !operands.is_empty() {
                    parts.push(self.next_typed(operands)?);
                }
                (operator, parts)
            }
            EXTRACT_ELEMENT => {
                let parts = vec![self.next_typed(operands)?, self.next_typed(operands)?];
                (Opcode::ExtractElement.into(), parts)
            }
            INSERT_ELEMENT => {
                let parts =
                    vec![self.next(operands)?, self.next(operands)?, self.next_typed(operands)?];
                (Opcode::InsertElement.into(), parts)
            }
            SHUFFLE | RESIZING_SHUFFLE => {
                operands.take((code == RESIZING_SHUFFLE).into())?;
                let parts = vec![self.next(operands)?, self.next(operands)?, self.next(operands)?];
                if let Some(lane) = splatted(&parts, self.module)
                    && ty.is_vector()
                    && lane.ty == ty.scalar()
                {
                    return Ok(Constant { ty, kind: ConstantKind::Splat(Arc::new(lane.clone())) });
                }
                (Opcode::ShuffleVector.into(), parts)
            }
            SELECT => {
                let parts = vec![self.next(operands)?, self.next(operands)?, self.next(operands)?];
                (Opcode::Select.into(), parts)
            }
            COMPARE => {
                let parts = vec![self.next_typed(operands)?, self.next(operands)?];
                (Operator::compare(operands.among(&PREDICATES, "predicate")?), parts)
            }
            UNARY => {
                let opcode = operands.among(&[(0, Opcode::FNeg)], "operation")?;
                (opcode.into(), vec![self.next(operands)?])
            }
            _ => return Err(unknown("kind of constant", code.into())),
        };
        self.has_met_retired |= retired::is_retired(operator.opcode);
        results::expression(operator, parts, target, || self.module.layout)
            .map_err(|message| fault(code::TYPE, Span::default(), message))
    }

    fn members(&mut self, ty: Type, numbers: &[u64]) -> Parse<Constant> {
        if ty.member_count() != Some(numbers.len() as u64) {
            return Err(unsuited());
        }
        let mut members = Vec::with_capacity(numbers.len());
        for (index, &number) in numbers.iter().enumerate() {
            let member = self.part(number)?;
            let expected = ty.member(index as u64).ok_or_else(unsuited)?;
            if member.ty != expected {
                return Err(mismatch("a member", Span::default(), member.ty, expected));
            }
            members.push(member);
        }
        Ok(Constant { ty, kind: aggregate(ty, members.into(), self.module) })
    }

    fn address_operator(&self, code: u32, operands: &mut Operands<'_>) -> Parse<Operator> {
        let subject = self.module.subject(operands.next()?)?;
        let flags = match code {
            PLAIN_ADDRESS => Flags::empty(),
            IN_BOUNDS_ADDRESS => Flags::IN_BOUNDS,
            // The index that was marked `inrange` is only a hint. LLVM drops it too.
            INDEX_RANGE_ADDRESS => decode_flags(Opcode::GetElementPtr, operands.next()? & 1),
            _ => decode_flags(Opcode::GetElementPtr, operands.next()?),
        };
        let operator = Operator::new(Opcode::GetElementPtr).with_subject(subject).with_flags(flags);
        if code != RANGE_ADDRESS {
            return Ok(operator);
        }
        let width = operands.width()?;
        match operands.range(width)?.map(|bound| bound.to_i64()) {
            [Some(low), Some(high)] if low < high => {
                let range = Attr::list(&[Attr::int(low), Attr::int(high)]);
                Ok(operator.with_attribute(keys::in_range(), range))
            }
            _ => Err(damaged("the end of a range is not above its start")),
        }
    }

    fn block_address(&mut self, operands: &mut Operands<'_>) -> Parse<Constant> {
        let &[_, function, block] = operands.take(3)? else { return Err(unsuited()) };
        let label = self.module.labels.get(&(function, block));
        let label = *label.ok_or_else(|| unknown("block", block))?;
        let function = self.part(function)?;
        let symbol = function.as_symbol().ok_or_else(unsuited)?;
        Ok(Constant { ty: function.ty, kind: ConstantKind::BlockAddress(symbol, label) })
    }

    fn signed_pointer(&mut self, operands: &mut Operands<'_>) -> Parse<Constant> {
        let numbers = operands.rest().iter();
        let mut parts = numbers.map(|&number| self.part(number)).collect::<Parse<Vec<_>>>()?;
        let is_sound = matches!(&parts[..], [pointer, key, discriminator, others @ ..]
            if pointer.ty.is_pointer()
                && key.ty == Type::I32 && key.as_int().is_some()
                && discriminator.ty == Type::I64 && discriminator.as_int().is_some()
                && others.len() <= 2 && others.iter().all(|other| other.ty.is_pointer()));
        if !is_sound {
            return Err(unsuited());
        }
        // Text leaves out the zeros at the end.
        while parts.len() > 2 && parts[parts.len() - 1].is_zero() {
            parts.pop();
        }
        Ok(tagged_constant(b"ptrauth", &parts))
    }
}

fn assembly(operands: &mut Operands<'_>) -> Parse<Constant> {
    // The call has the signature too.
    operands.next()?;
    let bits = operands.next()?;
    let flags: Vec<_> =
        ASSEMBLY_FLAGS.iter().filter(|row| bits & row.0 != 0).map(|row| row.1).collect();
    let length = operands.next()?;
    let code = characters(operands.take(length)?);
    let length = operands.next()?;
    Ok(assembly_constant(&code, &characters(operands.take(length)?), &flags))
}
