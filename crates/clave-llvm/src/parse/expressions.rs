//! Constant expressions.

use clave_ir::{Attr, Constant, Flags, Opcode, Operator, Predicate, Shape, Type};

use super::{Parser, mismatch};
use crate::draft::{results, retired};
use crate::keys;
use crate::syntax::{Parse, code, fault, words};

impl Parser<'_> {
    /// The flags that follow `opcode`.
    #[inline]
    pub fn flags(&mut self, opcode: Opcode) -> Flags {
        let mut flags = Flags::empty();
        while let Some(flag) = self.eat_known(|word| words::flag(word, opcode)) {
            flags |= flag;
        }
        flags
    }

    /// The predicate that follows `opcode`, if that compares.
    #[inline]
    pub fn predicate(&mut self, opcode: Opcode) -> Parse<Option<Predicate>> {
        if opcode.info().shape != Shape::Compare {
            return Ok(None);
        }
        let family: &[_] =
            if opcode == Opcode::IntCompare { &Predicate::INT } else { &Predicate::FLOAT };
        match self.eat_known(|word| words::meaning(family, word)) {
            None => Err(self.expected_among("a predicate", family.iter().map(|row| row.1))),
            predicate => Ok(predicate),
        }
    }

    /// A constant that is an operand of an instruction, and so may be [retired].
    #[inline]
    pub fn operand_constant(&mut self, ty: Type) -> Parse<Constant> {
        self.takes_retired = true;
        let constant = self.constant(ty);
        self.takes_retired = false;
        constant
    }

    /// An expression, which states its own type.
    pub fn expression(&mut self) -> Parse<Constant> {
        let start = self.at;
        let word = self.peek_word();
        let opcode = words::opcode(word).ok_or_else(|| self.expected("a constant expression"))?;
        let is_expanded = self.takes_retired && retired::is_retired(opcode);
        if !words::is_constant_opcode(opcode) && !is_expanded {
            let error = fault(code::SYNTAX, self.next_span(), retired::refusal(opcode));
            return Err(Box::new(
                error.help("LLVM no longer has this constant expression; use an instruction"),
            ));
        }
        self.take(word);
        let flags = if opcode == Opcode::Trunc { Flags::empty() } else { self.flags(opcode) };
        let mut operator = Operator::new(opcode).with_flags(flags);
        operator.predicate = self.predicate(opcode)?;
        if opcode == Opcode::GetElementPtr && self.eat_word("inrange") {
            operator =
                operator.with_attribute(keys::in_range(), self.parenthesized(Self::in_range)?);
        }
        self.expect(b'(')?;
        if opcode == Opcode::GetElementPtr {
            operator.subject = self.ty()?;
            self.expect(b',')?;
        }
        let mut operands = vec![self.typed_constant()?];
        let mut target = None;
        if opcode.info().shape == Shape::Cast {
            self.expect_word("to")?;
            target = Some(self.value_type()?);
            self.expect(b')')?;
        } else {
            while self.separator(b')')? {
                // Before LLVM 19, `inrange` marked an index. LLVM drops that hint too.
                if opcode == Opcode::GetElementPtr {
                    self.eat_word("inrange");
                }
                operands.push(self.typed_constant()?);
            }
        }
        if let (Shape::Int(_), [left, right]) = (opcode.info().shape, &operands[..])
            && left.ty != right.ty
        {
            return Err(mismatch("the second operand", self.since(start), right.ty, left.ty));
        }
        results::expression(operator, operands, target, || self.layout())
            .map_err(|message| fault(code::TYPE, self.since(start), message))
    }

    fn in_range(&mut self) -> Parse<Attr> {
        let bound = |parser: &mut Self| parser.integer(64).map(|bound| bound.to_i64().unwrap_or(0));
        let start = self.at;
        let low = bound(self)?;
        self.expect(b',')?;
        match bound(self)? {
            high if high > low => Ok(Attr::list(&[Attr::int(low), Attr::int(high)])),
            _ => Err(fault(
                code::SYNTAX,
                self.since(start),
                "the end of a range must be above its start",
            )),
        }
    }
}
