//! Picks the reader for an instruction, and reads those that compute or branch.
//!
//! Each reader adds the operands and the targets in the order of text, which is not always that of
//! the record.

use clave_ir::{Attr, Flags, Opcode, Operator, Span, Type, TypeKind, key};
use smallvec::SmallVec;

use super::values::Mention;
use super::{Instruction, Reader};
use crate::bitcode::codes::function::*;
use crate::bitcode::damaged;
use crate::bitcode::numbers::{
    CASTS, FLOAT_OPERATIONS, INTEGER_OPERATIONS, PREDICATES, decode_flags,
};
use crate::bitcode::operands::{Operands, unknown};
use crate::bitcode::stream::to_signed;
use crate::draft::results::{member_type, shuffle_type};
use crate::parse::mismatch;
use crate::syntax::Parse;

/// What an instruction is, and the type of its result or `void`.
pub(super) type Made = (Operator, Type);

/// `opcode` with the flags that may end its record.
#[inline]
fn flagged(opcode: Opcode, operands: &mut Operands<'_>) -> Operator {
    Operator::new(opcode).with_flags(decode_flags(opcode, operands.or_zero()))
}

impl Reader<'_> {
    /// A call that stands for a debug record gives nothing.
    #[inline]
    pub(super) fn instruction(
        &mut self,
        instruction: &Instruction,
        operands: &mut Operands<'_>,
        bundles: &[(u32, Span)],
    ) -> Parse<Option<Made>> {
        let made = match instruction.code {
            CALL | INVOKE | CALL_BRANCH => return self.call(instruction, operands, bundles),
            _ if !bundles.is_empty() => return Err(damaged("a bundle belongs to no call")),
            code @ (LOAD | ATOMIC_LOAD) => self.load(operands, code == ATOMIC_LOAD),
            code @ (STORE | ATOMIC_STORE) => self.store(operands, code == ATOMIC_STORE),
            ELEMENT_ADDRESS => self.element_address(operands),
            ALLOCA => self.alloca(operands),
            BRANCH => self.branch(operands),
            FENCE => self.fence(operands),
            COMPARE_EXCHANGE => self.compare_exchange(operands),
            ATOMIC_UPDATE => self.atomic_update(operands),
            LANDING_PAD => self.landing_pad(operands),
            code @ (CATCH_PAD | CLEANUP_PAD | CATCH_SWITCH) => self.funclet_pad(code, operands),
            code if super::is_terminator(code) => {
                Ok((self.terminator(code, operands)?.into(), Type::VOID))
            }
            code => self.computation(code, operands),
        };
        made.map(Some)
    }

    /// The type and the flags of a phi, whose entries are added.
    pub(super) fn phi(&mut self, operands: &mut Operands<'_>) -> Parse<(Type, Flags)> {
        let ty = self.module.value_type(operands.next()?)?;
        while operands.0.len() > 1 {
            let number = self.locals.next().wrapping_sub(to_signed(operands.next()?) as u32);
            let value = self.value(Mention { number, ty })?;
            let source = self.block(operands.next()?)?;
            self.draft.phi_entry(value, source, self.draft.site.span);
        }
        Ok((ty, decode_flags(Opcode::Select, operands.or_zero())))
    }

    #[inline]
    fn computation(&mut self, code: u32, operands: &mut Operands<'_>) -> Parse<Made> {
        match code {
            SELECT => return self.select(operands),
            VA_ARG => {
                let list = self.module.value_type(operands.next()?)?;
                self.plain_operand(operands, list)?;
                return Ok((Opcode::VaArg.into(), self.module.value_type(operands.next()?)?));
            }
            BINARY | CAST | COMPARE | UNARY | FREEZE | EXTRACT_VALUE | INSERT_VALUE
            | EXTRACT_ELEMENT | INSERT_ELEMENT | SHUFFLE => {}
            _ => return Err(unknown("kind of instruction", code.into())),
        }
        let first = self.typed_operand(operands)?;
        Ok(match code {
            BINARY => {
                self.plain_operand(operands, first)?;
                let is_float = first.scalar().float_kind().is_some();
                let table = if is_float { &FLOAT_OPERATIONS[..] } else { &INTEGER_OPERATIONS };
                (flagged(operands.among(table, "operation")?, operands), first)
            }
            CAST => {
                let target = self.module.value_type(operands.next()?)?;
                (flagged(operands.among(&CASTS, "cast")?, operands), target)
            }
            COMPARE => {
                self.plain_operand(operands, first)?;
                let operator = Operator::compare(operands.among(&PREDICATES, "predicate")?);
                let flags = decode_flags(operator.opcode, operands.or_zero());
                (operator.with_flags(flags), first.with_scalar(Type::I1))
            }
            UNARY => (flagged(operands.among(&[(0, Opcode::FNeg)], "operation")?, operands), first),
            EXTRACT_VALUE => (Opcode::ExtractValue.into(), self.indices(operands, first)?),
            INSERT_VALUE => {
                let inserted = self.typed_operand(operands)?;
                let member = self.indices(operands, first)?;
                if member != inserted {
                    let span = self.draft.site.span;
                    return Err(mismatch("the inserted value", span, inserted, member));
                }
                (Opcode::InsertValue.into(), first)
            }
            EXTRACT_ELEMENT => {
                self.typed_operand(operands)?;
                (Opcode::ExtractElement.into(), first.scalar())
            }
            INSERT_ELEMENT => {
                self.plain_operand(operands, first.scalar())?;
                self.typed_operand(operands)?;
                (Opcode::InsertElement.into(), first)
            }
            SHUFFLE => {
                self.plain_operand(operands, first)?;
                let mask = self.typed_operand(operands)?;
                let result =
                    shuffle_type(first, mask).map_err(|message| self.ill_typed(message))?;
                (Opcode::ShuffleVector.into(), result)
            }
            _ => (Opcode::Freeze.into(), first),
        })
    }

    fn select(&mut self, operands: &mut Operands<'_>) -> Parse<Made> {
        let if_true = self.typed(operands)?;
        let if_false = self.plain(operands, if_true.ty)?;
        self.typed_operand(operands)?;
        self.operand(if_true)?;
        self.operand(if_false)?;
        Ok((flagged(Opcode::Select, operands), if_true.ty))
    }

    /// The path into an aggregate of type `ty`. Gives the type that it leads to.
    fn indices(&mut self, operands: &mut Operands<'_>, mut ty: Type) -> Parse<Type> {
        let mut indices = SmallVec::<[Attr; 4]>::new();
        while indices.is_empty() || !operands.is_empty() {
            let index = operands.next()?.min(u32::MAX.into());
            ty = member_type(ty, index).map_err(|message| self.ill_typed(message))?;
            indices.push(Attr::int(index as i64));
        }
        self.draft.entries.push((key::INDICES, Attr::list(&indices)));
        Ok(ty)
    }

    #[inline]
    fn branch(&mut self, operands: &mut Operands<'_>) -> Parse<Made> {
        self.target(operands.next()?)?;
        let Some(otherwise) = operands.optional() else {
            return Ok((Opcode::Jump.into(), Type::VOID));
        };
        self.target(otherwise)?;
        self.plain_operand(operands, Type::I1)?;
        Ok((Opcode::Branch.into(), Type::VOID))
    }

    /// The other terminators that have no result.
    fn terminator(&mut self, code: u32, operands: &mut Operands<'_>) -> Parse<Opcode> {
        let opcode = match code {
            RETURN if operands.is_empty() => return Ok(Opcode::Return),
            RETURN | RESUME => {
                self.typed_operand(operands)?;
                return Ok(if code == RETURN { Opcode::Return } else { Opcode::Resume });
            }
            SWITCH | INDIRECT_BRANCH => {
                let ty = self.module.value_type(operands.next()?)?;
                self.plain_operand(operands, ty)?;
                if code == SWITCH { Opcode::Switch } else { Opcode::IndirectBranch }
            }
            CATCH_RETURN | CLEANUP_RETURN => {
                self.plain_operand(operands, Type::TOKEN)?;
                if code == CATCH_RETURN { Opcode::CatchReturn } else { Opcode::CleanupReturn }
            }
            _ => return Ok(Opcode::Unreachable),
        };
        match code {
            SWITCH | CATCH_RETURN => self.target(operands.next()?)?,
            CLEANUP_RETURN if let Some(unwind) = operands.optional() => self.target(unwind)?,
            _ => {}
        }
        while matches!(code, SWITCH | INDIRECT_BRANCH) && !operands.is_empty() {
            if code == SWITCH {
                self.constant_operand(operands.next()?)?;
            }
            self.target(operands.next()?)?;
        }
        Ok(opcode)
    }

    fn landing_pad(&mut self, operands: &mut Operands<'_>) -> Parse<Made> {
        let ty = self.module.value_type(operands.next()?)?;
        let mut operator = Operator::new(Opcode::LandingPad);
        operator.flags.set(Flags::CLEANUP, operands.next()? != 0);
        for _ in 0..operands.next()? {
            let is_filter = operands.next()? != 0;
            let clause = self.constant_operand(self.typed(operands)?.number.into())?;
            if matches!(clause.kind(), TypeKind::Array { .. }) != is_filter {
                return Err(self.ill_typed("a `filter` must be an array, and a `catch` must not"));
            }
        }
        Ok((operator, ty))
    }

    fn funclet_pad(&mut self, code: u32, operands: &mut Operands<'_>) -> Parse<Made> {
        self.plain_operand(operands, Type::TOKEN)?;
        let count = operands.next()?;
        if code != CATCH_SWITCH {
            for _ in 0..count {
                self.typed_operand(operands)?;
            }
            let opcode = if code == CATCH_PAD { Opcode::CatchPad } else { Opcode::CleanupPad };
            return Ok((opcode.into(), Type::TOKEN));
        }
        for &handler in operands.take(count)? {
            self.target(handler)?;
        }
        let mut operator = Operator::new(Opcode::CatchSwitch);
        if let Some(unwind) = operands.optional() {
            self.target(unwind)?;
            operator.flags = Flags::UNWIND_EDGE;
        }
        Ok((operator, Type::TOKEN))
    }
}
