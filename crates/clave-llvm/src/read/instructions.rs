//! Picks the reader for an instruction, and reads those that only compute.

use clave_ir::{Attr, Diagnostic, Opcode, Operator, Shape, Traits, Type, key};

use super::Reader;
use crate::draft::results::{member_type, shuffle_type};
use crate::parse::mismatch;
use crate::syntax::{Parse, code, fault, words};

impl Reader<'_> {
    /// An instruction without its name and attachments: what it is, and its result's type or
    /// `void`.
    ///
    /// A call that stands for a debug record gives nothing.
    #[inline]
    pub(super) fn instruction(&mut self) -> Parse<Option<(Operator, Type)>> {
        let mut operator = match self.input.eat_known(words::opcode) {
            Some(opcode) => Operator::new(opcode),
            None => self.tail_call()?,
        };
        let result = match operator.opcode {
            Opcode::Load => self.load(&mut operator),
            Opcode::Store => self.store(&mut operator),
            Opcode::Branch => self.branch(&mut operator),
            Opcode::GetElementPtr => self.element_address(&mut operator),
            Opcode::Call | Opcode::Invoke | Opcode::CallBranch => {
                return Ok(self.call(&mut operator)?.map(|result| (operator, result)));
            }
            Opcode::Alloca => self.alloca(&mut operator),
            Opcode::Fence | Opcode::CompareExchange | Opcode::AtomicRmw => {
                self.atomic(&mut operator)
            }
            opcode if opcode.is(Traits::TERMINATOR | Traits::PAD) => self.control(&mut operator),
            _ => self.computation(&mut operator),
        }?;
        Ok(Some((operator, result)))
    }

    fn tail_call(&mut self) -> Parse<Operator> {
        let flags = self
            .input
            .eat_known(|word| words::meaning(&words::TAILS, word))
            .ok_or_else(|| self.no_instruction())?;
        self.input.expect_word("call")?;
        Ok(Operator::new(Opcode::Call).with_flags(flags))
    }

    #[cold]
    fn no_instruction(&self) -> Box<Diagnostic> {
        let mut ahead = self.input.scanner;
        let is_next_block = ahead.token() == b"}" || ahead.peek() == b':';
        if is_next_block && self.input.at == self.draft.site.span.start as usize {
            let error = self.input.expected("an instruction");
            return Box::new(
                error.help("every block must end with a terminator such as `br` or `ret`"),
            );
        }
        self.input.expected_among(
            "an instruction",
            words::instructions().map(|opcode| opcode.info().llvm).chain(["phi"]),
        )
    }

    /// An error in the types of the instruction so far.
    #[cold]
    pub(super) fn ill_typed(&self, message: impl Into<String>) -> Box<Diagnostic> {
        fault(code::TYPE, self.input.since(self.draft.site.span.start as usize), message)
    }

    fn computation(&mut self, operator: &mut Operator) -> Parse<Type> {
        let opcode = operator.opcode;
        if !opcode.info().flags.is_empty() {
            operator.flags = self.input.flags(opcode);
        }
        operator.predicate = self.input.predicate(opcode)?;
        let first = self.typed_operand()?;
        match opcode.info().shape {
            Shape::Int(1) | Shape::Float(1) => Ok(first),
            shape @ (Shape::Int(_) | Shape::Float(_) | Shape::Compare) => {
                self.input.expect(b',')?;
                self.operand(first)?;
                Ok(if shape == Shape::Compare { first.with_scalar(Type::I1) } else { first })
            }
            Shape::Cast => {
                self.input.expect_word("to")?;
                self.input.value_type()
            }
            Shape::Special => self.special_computation(opcode, first),
        }
    }

    /// What follows the `first` operand.
    fn special_computation(&mut self, opcode: Opcode, first: Type) -> Parse<Type> {
        match opcode {
            Opcode::Freeze => Ok(first),
            Opcode::VaArg => {
                self.input.expect(b',')?;
                self.input.value_type()
            }
            Opcode::ExtractValue => self.indices(first),
            Opcode::InsertValue => {
                let start = self.input.at + 1;
                let inserted = self.next_operand()?;
                let span = crate::syntax::Scanner::new(self.input.text, start).next_span();
                match self.indices(first)? {
                    member if member == inserted => Ok(first),
                    member => Err(mismatch("the inserted value", span, inserted, member)),
                }
            }
            Opcode::ExtractElement => {
                self.next_operand()?;
                Ok(first.scalar())
            }
            _ => {
                let second = self.next_operand()?;
                let third = self.next_operand()?;
                match opcode {
                    Opcode::Select => Ok(second),
                    Opcode::InsertElement => Ok(first),
                    _ => shuffle_type(first, third).map_err(|message| self.ill_typed(message)),
                }
            }
        }
    }

    /// The path into an aggregate of type `ty`. Gives the type that it leads to.
    fn indices(&mut self, mut ty: Type) -> Parse<Type> {
        let mut indices = smallvec::SmallVec::<[Attr; 4]>::new();
        self.input.expect(b',')?;
        while indices.is_empty() || self.more() {
            let start = self.input.at;
            let index = u64::from(self.input.unsigned_32()?);
            ty = member_type(ty, index)
                .map_err(|message| fault(code::TYPE, self.input.since(start), message))?;
            indices.push(Attr::int(index as i64));
        }
        self.draft.entries.push((key::INDICES, Attr::list(&indices)));
        Ok(ty)
    }
}
