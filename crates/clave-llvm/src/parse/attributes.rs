//! The attributes of functions, parameters and results.

use clave_ir::format::Binding;
use clave_ir::{Align, Attr, Attributes, Constant, Name, Type, name};
use smallvec::SmallVec;

use super::{NoNames, Parser, key_of, unfit};
use crate::attributes::{
    self, Entries, FUNCTION, Form, Kind, NO_UNDEF, Packed, packed, set, upgrade,
};
use crate::syntax::spelling::show;
use crate::syntax::{Parse, Scanner, code, fault, words};

/// The ranges that the `value` of `initializes` stands for.
pub(crate) fn ranges_of(value: Attr) -> Option<Vec<(i64, i64)>> {
    Parser::new(Scanner::new(value.as_name()?.bytes(), 0), &NoNames).ranges().ok()
}

impl Parser<'_> {
    /// The attributes of a parameter or result, as `place` says.
    #[inline]
    pub fn value_attributes(&mut self, place: u8) -> Parse<Attributes> {
        if !self.may_be_attribute() {
            return Ok(Attributes::EMPTY);
        }
        let mut entries = Entries::new();
        if self.eat_word("noundef") {
            if !self.may_be_attribute() {
                return Ok(NO_UNDEF.0);
            }
            entries.push((name!("noundef"), Attr::UNIT));
        }
        while let Some(entry) = self.attribute(place, false)? {
            set(&mut entries, entry);
        }
        upgrade(&mut entries, place);
        Ok(Attributes::new(&entries))
    }

    #[inline]
    fn may_be_attribute(&self) -> bool {
        self.peek().is_ascii_lowercase() || self.peek() == b'"'
    }

    /// The attributes of a function or call, with its groups merged in.
    pub fn function_attributes(&mut self) -> Parse<Attributes> {
        self.attribute_list(false)
    }

    /// The attributes between the braces of a group.
    pub fn group(&mut self) -> Parse<Attributes> {
        self.expect(b'{')?;
        let start = self.at;
        let attributes = self.attribute_list(true)?;
        if self.peek() != b'}' || self.at == start {
            return Err(self.expected_among("an attribute", words::attributes()));
        }
        self.expect(b'}')?;
        Ok(attributes)
    }

    fn attribute_list(&mut self, in_group: bool) -> Parse<Attributes> {
        let mut entries = Entries::new();
        let mut groups = SmallVec::<[Attributes; 2]>::new();
        loop {
            if !in_group && self.peek() == b'#' && self.byte(self.at + 1).is_ascii_digit() {
                let identifier = self.identifier(b'#')?;
                // LLVM takes a group that is not defined to be empty.
                if let Some(Binding::Attributes(group)) =
                    self.remembered(identifier.raw, || key_of(&identifier))
                {
                    groups.push(group);
                }
            } else if let Some(entry) = self.attribute(FUNCTION, in_group)? {
                set(&mut entries, entry);
            } else {
                break;
            }
        }
        if let ([], &[group]) = (&entries[..], &groups[..]) {
            return Ok(group);
        }
        upgrade(&mut entries, FUNCTION);
        for &entry in groups.iter().flat_map(|group| group.entries()) {
            set(&mut entries, entry);
        }
        Ok(Attributes::new(&entries))
    }

    #[inline]
    fn attribute(&mut self, place: u8, in_group: bool) -> Parse<Option<(Name, Attr)>> {
        if self.peek() == b'"' {
            let key = self.string()?;
            let value = if self.eat(b'=') { self.string()? } else { Default::default() };
            return Ok(Some(attributes::string_entry(&key, &value)));
        }
        let word = self.peek_word();
        let Some((kind, name)) = Kind::named(word) else { return Ok(None) };
        if let Some(message) = kind.misplaced(place) {
            return Err(fault(code::ATTRIBUTE, self.next_span(), message));
        }
        self.take(word);
        if kind.form == Form::Flag {
            return Ok(Some((name, Attr::UNIT)));
        }
        Ok(Some((name, self.attribute_value(kind, in_group)?)))
    }

    fn attribute_value(&mut self, kind: &Kind, in_group: bool) -> Parse<Attr> {
        let is_bare = self.peek() != b'(';
        match kind.form {
            Form::Flag => Ok(Attr::UNIT),
            Form::OptionalSize | Form::Packed(Packed::UnwindTable) if is_bare => Ok(Attr::UNIT),
            Form::Alignment => {
                let align = if in_group {
                    self.expect(b'=')?;
                    self.alignment()?
                } else if is_bare && kind.word == "align" {
                    self.alignment()?
                } else {
                    self.parenthesized(Self::alignment)?
                };
                Ok(Attr::int(align.bytes() as i64))
            }
            Form::Size | Form::OptionalSize => self.parenthesized(|parser| parser.size(kind)),
            Form::Type => self.parenthesized(Self::ty).map(Attr::from),
            Form::Range => self.parenthesized(Self::range),
            Form::Ranges => self.parenthesized(Self::initialized_ranges),
            Form::Packed(packed) => {
                let number = self.parenthesized(|parser| parser.packed(packed))?;
                Ok(packed.spell(number).expect("every number that can be written has a spelling"))
            }
        }
    }

    /// The number after `align`.
    #[inline]
    pub fn alignment(&mut self) -> Parse<Align> {
        let start = self.at;
        let bytes = self.unsigned(1 << 32)?;
        Align::new(bytes).ok_or_else(|| {
            fault(code::ATTRIBUTE, self.since(start), "an alignment must be a power of two")
        })
    }

    fn size(&mut self, kind: &Kind) -> Parse<Attr> {
        let start = self.at;
        let bytes = self.unsigned(u64::MAX)?;
        if bytes == 0 {
            let which = if kind.form == Form::Size { "dereferenceable" } else { "dead" };
            let message = format!("the number of {which} bytes cannot be zero");
            return Err(fault(code::ATTRIBUTE, self.since(start), message));
        }
        Ok(Attr::int(bytes as i64))
    }

    fn range(&mut self) -> Parse<Attr> {
        let start = self.at;
        let ty = self.ty()?;
        let Some(width) = ty.int_width() else {
            return Err(unfit(ty, self.since(start), "the type of a range"));
        };
        let low = self.bound(width)?;
        self.expect(b',')?;
        let high = self.bound(width)?;
        if low == high && !low.is_zero() {
            let message = "a range with equal bounds must be `0, 0`";
            return Err(fault(code::ATTRIBUTE, self.since(start), message));
        }
        Ok(Attr::list(&[Attr::from(&low), Attr::from(&high)]))
    }

    fn bound(&mut self, width: u32) -> Parse<Constant> {
        let before = self.scanner;
        let value = self.integer(width)?;
        if width < 64 {
            let exact = Parser::new(before, &NoNames).integer(64)?;
            if exact != value.resize_signed(64) && exact != value.resize_unsigned(64) {
                let message = "this bound is too large for its type";
                return Err(fault(code::ATTRIBUTE, self.since(before.at), message));
            }
        }
        Ok(Constant::int(Type::int(width), value))
    }

    fn initialized_ranges(&mut self) -> Parse<Attr> {
        let start = self.at;
        packed::initialized_ranges(&self.ranges()?).ok_or_else(|| {
            let message = "initialized ranges must be in order, apart and not empty";
            fault(code::ATTRIBUTE, self.since(start), message)
        })
    }

    fn ranges(&mut self) -> Parse<Vec<(i64, i64)>> {
        let mut ranges = Vec::new();
        while ranges.is_empty() || self.eat(b',') {
            self.expect(b'(')?;
            let low = self.signed()?;
            self.expect(b',')?;
            ranges.push((low, self.signed()?));
            self.expect(b')')?;
        }
        Ok(ranges)
    }

    /// An optional calling convention. The C convention gives nothing.
    #[inline]
    pub fn convention(&mut self) -> Parse<Option<Attr>> {
        let word = self.peek_word();
        if word.starts_with(b"cc") && word[2..].iter().all(u8::is_ascii_digit) {
            self.take(b"cc");
            return Ok(words::convention(self.unsigned(words::LAST_CONVENTION)?));
        }
        if !words::is_convention(word) {
            return Ok(None);
        }
        self.take(word);
        let mut spelled = show(word).into_owned();
        if word == b"riscv_vls_cc" {
            let has_width = self.peek() == b'(';
            let width =
                if has_width { self.parenthesized(|parser| parser.unsigned_32())? } else { 128 };
            spelled += &format!("({width})");
        }
        let number = words::convention_number(spelled.as_bytes());
        Ok(words::convention(number.ok_or_else(|| self.expected("a calling convention"))?))
    }
}
