//! The names of a function's values and blocks, which share one name space and one counter.

use std::borrow::Cow;

use clave_ir::{Block, Diagnostic, LocalName, Name, Span, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Reader;
use crate::parse::mismatch;
use crate::syntax::spelling::{canonical, show};
use crate::syntax::{Parse, Scanner, code, fault, redefined, undefined};

/// After this many undefined names in one function, no more are reported.
const MOST_UNDEFINED: usize = 20;

/// A mention of a local name.
#[derive(Clone, Copy)]
pub(super) struct Local<'a> {
    /// The name as it is written, without sigil or colon.
    raw: &'a [u8],
    number: Option<u32>,
    pub span: Span,
}

impl<'a> Local<'a> {
    #[inline(always)]
    pub fn read(scanner: &mut Scanner<'a>) -> Parse<Self> {
        let identifier = scanner.identifier(b'%')?;
        Ok(Self { raw: &identifier.raw[1..], number: identifier.number, span: identifier.span })
    }

    fn bare(raw: &'a [u8], span: Span) -> Self {
        let is_number = raw.iter().all(u8::is_ascii_digit);
        let number = if is_number { show(raw).parse().ok() } else { None };
        Self { raw, number, span }
    }

    /// Takes a label with its colon.
    #[inline]
    fn label(scanner: &mut Scanner<'a>) -> Option<Self> {
        let raw = if scanner.peek() == b'"' { { *scanner }.token() } else { scanner.peek_name() };
        let span = Span::new(scanner.at, scanner.at + raw.len());
        if raw.is_empty() || scanner.byte(span.end as usize) != b':' {
            return None;
        }
        scanner.advance_to(span.end as usize + 1);
        Some(Self::bare(raw, span))
    }

    /// The one spelling of a name. Only a label can start with a digit and have no quotes.
    #[inline]
    fn spelling(&self) -> Cow<'a, [u8]> {
        match self.raw {
            [b'0'..=b'9', ..] if self.number.is_none() => {
                Cow::Owned([b"\"", self.raw, b"\""].concat())
            }
            raw => canonical(raw),
        }
    }

    fn spelled(&self) -> String {
        format!("%{}", show(&self.spelling()))
    }
}

#[derive(Clone, Copy, Default)]
enum Meaning {
    #[default]
    Unknown,
    Value(Value),
    /// A block that has been mentioned but not defined.
    Awaited(Block),
    Block(Block),
}

#[derive(Clone, Copy, Default)]
struct Slot {
    meaning: Meaning,
    /// The definition, or the first mention of an awaited block.
    span: Span,
}

/// A use of a value before its definition.
struct Forward<'a> {
    name: Local<'a>,
    ty: Type,
}

#[derive(Default)]
pub(super) struct Locals<'a> {
    /// The slots of the numbers that are small for the length of the text.
    numbered: Vec<Slot>,
    named: FxHashMap<Cow<'a, [u8]>, Slot>,
    next_number: u32,
    forward: Vec<Forward<'a>>,
    /// The first mention of each block that was mentioned before its definition.
    awaited: Vec<Local<'a>>,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn slot(&mut self, name: &Local<'a>) -> &mut Slot {
        match name.number.map(|number| number as usize) {
            Some(number) if number < self.input.text.len() => {
                if number >= self.locals.numbered.len() {
                    self.locals.numbered.resize((number + 16) * 2, Slot::default());
                }
                &mut self.locals.numbered[number]
            }
            Some(number) => {
                self.locals.named.entry(Cow::Owned(number.to_string().into_bytes())).or_default()
            }
            None => self.named_slot(name),
        }
    }

    fn named_slot(&mut self, name: &Local<'a>) -> &mut Slot {
        if self.locals.named.is_empty() {
            self.locals.named.reserve(self.input.text.len() / 96);
        }
        self.locals.named.entry(name.spelling()).or_default()
    }

    /// A type and a value, which becomes the next operand.
    #[inline]
    pub(super) fn typed_operand(&mut self) -> Parse<Type> {
        let ty = self.input.value_type()?;
        self.operand(ty)?;
        Ok(ty)
    }

    /// A comma, a type and a value.
    #[inline]
    pub(super) fn next_operand(&mut self) -> Parse<Type> {
        self.input.expect(b',')?;
        self.typed_operand()
    }

    /// A value of type `ty`, which becomes the next operand.
    #[inline]
    pub(super) fn operand(&mut self, ty: Type) -> Parse<()> {
        let value = self.value(ty)?;
        self.draft.operand(value, ty);
        Ok(())
    }

    /// A value of type `ty`. If it is not defined yet, it is pending.
    #[inline]
    pub(super) fn value(&mut self, ty: Type) -> Parse<Value> {
        if self.input.peek() != b'%' {
            let constant = self.input.operand_constant(ty)?;
            return Ok(self.draft.constant(constant));
        }
        let name = Local::read(&mut self.input)?;
        let slot = *self.slot(&name);
        match slot.meaning {
            Meaning::Value(value) if self.draft.builder.type_of(value) == ty => Ok(value),
            Meaning::Unknown => {
                self.locals.forward.push(Forward { name, ty });
                Ok(Value::PENDING)
            }
            _ => Err(self.misuse(&name, slot, ty)),
        }
    }

    #[cold]
    fn misuse(&self, name: &Local<'_>, slot: Slot, expected: Type) -> Box<Diagnostic> {
        let (found, remark) = match slot.meaning {
            Meaning::Value(value) => (self.draft.builder.type_of(value), "defined here"),
            Meaning::Awaited(_) => (Type::LABEL, "used as a block here"),
            _ => (Type::LABEL, "defined here"),
        };
        Box::new(
            mismatch(&format!("`{}`", name.spelled()), name.span, found, expected)
                .at(slot.span, remark),
        )
    }

    /// A block's name.
    #[inline]
    pub(super) fn block(&mut self) -> Parse<Block> {
        let name = Local::read(&mut self.input)?;
        let slot = *self.slot(&name);
        match slot.meaning {
            Meaning::Awaited(block) | Meaning::Block(block) => Ok(block),
            Meaning::Value(_) => Err(self.misuse(&name, slot, Type::LABEL)),
            Meaning::Unknown => {
                let block = self.draft.builder.declare_block();
                *self.slot(&name) = Slot { meaning: Meaning::Awaited(block), span: name.span };
                self.locals.awaited.push(name);
                Ok(block)
            }
        }
    }

    /// The name of a definition at `span`: the one that is written, or else the next number.
    #[inline(always)]
    fn take_name(&mut self, name: Option<Local<'a>>, span: Span) -> Parse<(Local<'a>, LocalName)> {
        let next = self.locals.next_number;
        let name = name.filter(|name| name.raw != b"\"\"").unwrap_or(Local {
            raw: &[],
            number: Some(next),
            span,
        });
        match name.number {
            Some(number) if number < next || number == u32::MAX => Err(self.misnumbered(&name)),
            Some(number) => {
                self.locals.next_number = number + 1;
                Ok((name, LocalName::Number(number)))
            }
            None => Ok((name, LocalName::Text(self.draft.map.store(&name.spelling())))),
        }
    }

    #[cold]
    fn misnumbered(&mut self, name: &Local<'a>) -> Box<Diagnostic> {
        let next = self.locals.next_number;
        let slot = *self.slot(name);
        let error = match slot.meaning {
            Meaning::Block(_) if slot.span.is_empty() => *fault(
                code::REDEFINED,
                name.span,
                format!("`{}` is the number of a block that has no label", name.spelled()),
            ),
            Meaning::Value(_) | Meaning::Block(_) => {
                redefined(name.spelled().as_bytes(), name.span, slot.span)
            }
            _ => *fault(code::SYNTAX, name.span, format!("`{}` is out of order", name.spelled())),
        };
        Box::new(error.help(format!(
            "the next number is {next}; parameters, blocks and results share one counter"
        )))
    }

    #[inline]
    pub(super) fn define_value(
        &mut self,
        name: Option<Local<'a>>,
        span: Span,
        value: Value,
    ) -> Parse<()> {
        let (name, stored) = self.take_name(name, span)?;
        self.draft.map.values[value] = stored;
        let old = std::mem::replace(
            self.slot(&name),
            Slot { meaning: Meaning::Value(value), span: name.span },
        );
        match old.meaning {
            Meaning::Unknown => Ok(()),
            Meaning::Awaited(_) => {
                let slot = Slot { meaning: Meaning::Value(value), span: name.span };
                Err(self.misuse(&Local { span: old.span, ..name }, slot, Type::LABEL))
            }
            _ => Err(Box::new(redefined(name.spelled().as_bytes(), name.span, old.span))),
        }
    }

    /// Checks the name of a parameter of a declaration, which names no value.
    pub(super) fn declare_parameter(&mut self, name: Option<Local<'a>>, span: Span) -> Parse<()> {
        let (name, _) = self.take_name(name, span)?;
        if name.number.is_some() {
            return Ok(());
        }
        match std::mem::replace(&mut self.slot(&name).span, name.span) {
            first if first.is_empty() => Ok(()),
            first => Err(Box::new(redefined(name.spelled().as_bytes(), name.span, first))),
        }
    }

    /// Starts a block, which may have a label. The `entry` block exists already.
    pub(super) fn define_block(&mut self, entry: Option<Block>) -> Parse<Block> {
        let label = Local::label(&mut self.input);
        let (name, stored) = self.take_name(label, Span::new(self.input.at, self.input.at))?;
        let old = *self.slot(&name);
        let block = match old.meaning {
            Meaning::Unknown => entry.unwrap_or_else(|| self.draft.builder.declare_block()),
            Meaning::Awaited(block) => block,
            _ => return Err(Box::new(redefined(name.spelled().as_bytes(), name.span, old.span))),
        };
        *self.slot(&name) = Slot { meaning: Meaning::Block(block), span: name.span };
        self.draft.map.blocks[block] = stored;
        Ok(block)
    }

    /// Marks the block whose address is taken under `label`.
    pub(super) fn label(&mut self, label: Name, function: Span) {
        let name = Local::bare(label.bytes(), function);
        match self.slot(&name).meaning {
            Meaning::Block(block) => self.draft.builder.set_label(block, label),
            _ => {
                let message = format!(
                    "the address of `%{label}` is taken, but this function has no such block"
                );
                self.draft.diagnostics.push(*fault(code::UNDEFINED, function, message));
            }
        }
    }

    /// Fills in the forward uses, and reports the names that were never defined.
    pub(super) fn resolve_locals(&mut self) {
        let mut missing = Vec::new();
        for (nth, Forward { name, ty }) in
            std::mem::take(&mut self.locals.forward).into_iter().enumerate()
        {
            let slot = *self.slot(&name);
            match slot.meaning {
                Meaning::Value(value) if self.draft.builder.type_of(value) == ty => {
                    self.draft.fill(nth, value);
                }
                Meaning::Unknown => missing.push((name, false)),
                _ => self.draft.diagnostics.push(*self.misuse(&name, slot, ty)),
            }
        }
        for name in std::mem::take(&mut self.locals.awaited) {
            if let Meaning::Awaited(_) = self.slot(&name).meaning {
                missing.push((name, true));
            }
        }
        missing.sort_by_key(|(name, _)| name.span);
        let mut seen = FxHashSet::default();
        for (name, is_block) in
            missing.iter().filter(|(name, _)| seen.insert(name.spelling())).take(MOST_UNDEFINED)
        {
            let spelled = name.spelled();
            let mut error = undefined(spelled.as_bytes(), name.span);
            if name.number.is_none() {
                error = error.suggest(&spelled, self.defined_names(*is_block));
            }
            self.draft.diagnostics.push(error);
        }
    }

    /// The names of all blocks, or of all values.
    fn defined_names(&self, of_blocks: bool) -> impl Iterator<Item = String> {
        let defined = self.locals.named.iter().filter(move |(_, slot)| match slot.meaning {
            Meaning::Value(_) => !of_blocks,
            Meaning::Block(_) => of_blocks,
            _ => false,
        });
        defined.map(|(name, _)| format!("%{}", show(name)))
    }
}
