//! A function's values and blocks, by their numbers.
//!
//! The values are the module's, then the parameters, the function's constants and the results. A
//! record names one by its distance from the instruction's own number.

use clave_ir::{Block, LocalName, Span, Type, Value};
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashSet;

use super::super::symbols::Global;
use super::{Module, Reader, Scan};
use crate::bitcode::damaged;
use crate::bitcode::operands::{Operands, unknown};
use crate::parse::mismatch;
use crate::syntax::Parse;
use crate::syntax::spelling::{is_plain, push_string};

/// A value as a record names it.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub number: u32,
    /// `void` if any type will do.
    pub ty: Type,
}

#[derive(Clone, Copy)]
struct Local {
    /// Pending for a constant that has not been used yet.
    value: Value,
    ty: Type,
}

pub(super) struct Locals {
    /// The number of the first.
    first: u32,
    values: Vec<Local>,
    blocks: Vec<PackedOption<Block>>,
    /// The values that were used before their definition, each with the span of its user.
    forward: Vec<(Mention, Span)>,
    /// What text would call the next value or block that has no name.
    next_number: u32,
    /// The hashes of the names so far, which must differ.
    names: FxHashSet<u128>,
}

impl Locals {
    pub fn new(module: &Module, scan: &Scan, parameters: usize) -> Self {
        let count = parameters + scan.constants.entries.len() + scan.instructions.len();
        Self {
            first: module.value_count() as u32,
            values: Vec::with_capacity(count),
            blocks: vec![None.into(); scan.block_count],
            forward: Vec::new(),
            next_number: 0,
            names: FxHashSet::default(),
        }
    }

    /// The number of the next value.
    #[inline]
    pub fn next(&self) -> u32 {
        self.first + self.values.len() as u32
    }
}

impl Reader<'_> {
    /// A value whose type follows from its instruction.
    #[inline]
    pub(super) fn plain(&self, operands: &mut Operands<'_>, ty: Type) -> Parse<Mention> {
        Ok(Mention { number: self.locals.next().wrapping_sub(operands.next()? as u32), ty })
    }

    /// A value, and then its type if it is not defined yet.
    #[inline]
    pub(super) fn typed(&self, operands: &mut Operands<'_>) -> Parse<Mention> {
        let number = self.locals.next().wrapping_sub(operands.next()? as u32);
        let ty = match self.type_of(number) {
            Some(ty) => ty,
            None => self.module.value_type(operands.next()?)?,
        };
        Ok(Mention { number, ty })
    }

    /// The type of a value that is defined.
    #[inline]
    fn type_of(&self, number: u32) -> Option<Type> {
        let module = self.module;
        if let Some(index) = number.checked_sub(self.locals.first) {
            return Some(self.locals.values.get(index as usize)?.ty);
        }
        Some(match (number as usize).checked_sub(module.addresses.len()) {
            Some(index) => module.constants.entries[index].ty(),
            None => module.addresses[number as usize].ty,
        })
    }

    /// Makes the value that comes next the next operand, and gives its type.
    #[inline]
    pub(super) fn typed_operand(&mut self, operands: &mut Operands<'_>) -> Parse<Type> {
        let mention = self.typed(operands)?;
        self.operand(mention)?;
        Ok(mention.ty)
    }

    /// The same, for a value whose type follows from its instruction.
    #[inline]
    pub(super) fn plain_operand(&mut self, operands: &mut Operands<'_>, ty: Type) -> Parse<()> {
        self.operand(self.plain(operands, ty)?)
    }

    #[inline]
    pub(super) fn operand(&mut self, mention: Mention) -> Parse<()> {
        let value = self.value(mention)?;
        self.draft.operand(value, mention.ty);
        Ok(())
    }

    /// Makes the value `number`, which must be a constant, the next operand.
    pub(super) fn constant_operand(&mut self, number: u64) -> Parse<Type> {
        let constant = self.constants.get(number)?;
        let ty = constant.ty;
        self.draft.constant_operand(constant);
        Ok(ty)
    }

    /// The body's value, which is pending if it is not defined yet.
    #[inline]
    pub(super) fn value(&mut self, mention: Mention) -> Parse<Value> {
        let index = mention.number.wrapping_sub(self.locals.first) as usize;
        match self.locals.values.get(index) {
            Some(&Local { value, ty }) if ty == mention.ty && value != Value::PENDING => Ok(value),
            _ => self.other_value(mention),
        }
    }

    fn other_value(&mut self, mention: Mention) -> Parse<Value> {
        let Mention { number, ty: expected } = mention;
        let Some(ty) = self.type_of(number) else {
            self.locals.forward.push((mention, self.draft.site.span));
            return Ok(Value::PENDING);
        };
        if ty != expected && expected != Type::VOID {
            return Err(mismatch("an operand", self.draft.site.span, ty, expected));
        }
        let index = number.wrapping_sub(self.locals.first) as usize;
        let local = self.locals.values.get_mut(index);
        if let Some(local) = &local
            && local.value != Value::PENDING
        {
            return Ok(local.value);
        }
        let value = self.draft.constant(self.constants.operand(number.into())?);
        if let Some(local) = local {
            local.value = value;
        }
        Ok(value)
    }

    pub(super) fn declare_constants(&mut self) {
        let constants = self.scan.constants.entries.iter();
        self.locals
            .values
            .extend(constants.map(|entry| Local { value: Value::PENDING, ty: entry.ty() }));
    }

    /// Gives `value` the next number, and its name.
    #[inline]
    pub(super) fn define(&mut self, value: Value, ty: Type) -> Parse<()> {
        self.draft.map.values[value] = self.name(self.scan.value_name(self.locals.values.len()))?;
        self.locals.values.push(Local { value, ty });
        Ok(())
    }

    /// Starts the block at `index`.
    #[inline]
    pub(super) fn define_block(&mut self, index: usize) -> Parse<Block> {
        let block = self.block(index as u64)?;
        self.draft.map.blocks[block] = self.name(self.scan.block_name(index))?;
        Ok(block)
    }

    #[inline]
    fn name(&mut self, characters: &[u64]) -> Parse<LocalName> {
        if !characters.is_empty() {
            return self.written_name(characters);
        }
        self.locals.next_number += 1;
        Ok(LocalName::Number(self.locals.next_number - 1))
    }

    fn written_name(&mut self, characters: &[u64]) -> Parse<LocalName> {
        let text = &mut self.draft.map.text;
        let start = text.len();
        text.extend(characters.iter().map(|&character| character as u8));
        let name = &text[start..];
        if name.contains(&0) || !self.locals.names.insert(xxhash_rust::xxh3::xxh3_128(name)) {
            return Err(damaged("a value has an impossible name"));
        }
        if !is_plain(name) {
            let name = text.split_off(start);
            push_string(text, &name);
        }
        Ok(LocalName::Text(Span::new(start, text.len())))
    }

    /// The block at `index`.
    #[inline]
    pub(super) fn block(&mut self, index: u64) -> Parse<Block> {
        let slot =
            self.locals.blocks.get_mut(index as usize).ok_or_else(|| unknown("block", index))?;
        let block = slot.expand().unwrap_or_else(|| self.draft.builder.declare_block());
        *slot = block.into();
        Ok(block)
    }

    /// Makes the block at `index` the next target.
    #[inline]
    pub(super) fn target(&mut self, index: u64) -> Parse<()> {
        let block = self.block(index)?;
        self.draft.targets.push(block);
        Ok(())
    }

    pub(super) fn resolve_forward_uses(&mut self) -> Parse<()> {
        for (nth, (mention, span)) in
            std::mem::take(&mut self.locals.forward).into_iter().enumerate()
        {
            self.draft.site.span = span;
            match self.value(mention)? {
                Value::PENDING => return Err(unknown("value", mention.number.into())),
                value => self.draft.fill(nth, value),
            }
        }
        self.draft.site.span = Span::default();
        Ok(())
    }

    /// Marks the blocks whose address is taken.
    pub(super) fn label_blocks(&mut self, function: &Global) -> Parse<()> {
        let value = function.value;
        for (&(_, index), &label) in self.module.labels.range((value, 0)..(value + 1, 0)) {
            let block = self.block(index)?;
            self.draft.builder.set_label(block, label);
        }
        Ok(())
    }
}
