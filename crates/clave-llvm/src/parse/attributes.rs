//! The attributes of functions, parameters and results.

use std::sync::LazyLock;

use clave_ir::format::Binding;
use clave_ir::{Align, Attr, Attributes, Constant, Name, name};
use smallvec::SmallVec;

use super::effects::Memory;
use super::{Parser, key_of, unfit};
use crate::syntax::spelling::show;
use crate::syntax::words::{self, FUNCTION, PARAMETER};
use crate::syntax::{Parse, code, fault};

/// The entries of a dictionary that is being read.
pub(crate) type Entries = SmallVec<[(Name, Attr); 8]>;

static NO_UNDEF: LazyLock<(Attributes, Attr)> = LazyLock::new(|| {
    let attributes = Attributes::new(&[(name!("noundef"), Attr::UNIT)]);
    (attributes, attributes.into())
});

/// The attributes of a parameter or result as one value.
#[inline]
pub(crate) fn dictionary(attributes: Attributes) -> Attr {
    if attributes == NO_UNDEF.0 { NO_UNDEF.1 } else { attributes.into() }
}

/// Sets `key`, in place of any value that it had.
fn set(entries: &mut Entries, (key, value): (Name, Attr)) {
    match entries.iter_mut().find(|entry| entry.0 == key) {
        Some(entry) => entry.1 = value,
        None => entries.push((key, value)),
    }
}

impl Parser<'_> {
    /// The attributes of a parameter or result, as `place` says.
    #[inline]
    pub fn value_attributes(&mut self, place: u8) -> Parse<Attributes> {
        if !self.peek().is_ascii_lowercase() && self.peek() != b'"' {
            return Ok(Attributes::EMPTY);
        }
        let mut entries = Entries::new();
        // Clang puts `noundef` on nearly every argument, and seldom anything else.
        if self.eat_word("noundef") {
            if !self.peek().is_ascii_lowercase() && self.peek() != b'"' {
                return Ok(NO_UNDEF.0);
            }
            entries.push((name!("noundef"), Attr::UNIT));
        }
        while let Some(entry) = self.attribute(place, false)? {
            set(&mut entries, entry);
        }
        Ok(Attributes::new(&entries))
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
        let mut memory = Memory::ANY;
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
                match Memory::of_old_attribute(entry.0.bytes()) {
                    Some(allowed) => memory = memory.intersect(allowed),
                    None => set(&mut entries, entry),
                }
            } else {
                break;
            }
        }
        if memory != Memory::ANY {
            set(&mut entries, (name!("memory"), memory.attr()));
        }
        if let ([], &[group]) = (&entries[..], &groups[..]) {
            return Ok(group);
        }
        groups.iter().flat_map(|group| group.entries()).for_each(|&entry| set(&mut entries, entry));
        Ok(Attributes::new(&entries))
    }

    #[inline]
    fn attribute(&mut self, place: u8, in_group: bool) -> Parse<Option<(Name, Attr)>> {
        if self.peek() == b'"' {
            return self.string_attribute().map(Some);
        }
        let word = self.peek_word();
        let Some((name, places)) = words::attribute(word) else { return Ok(None) };
        if places & place == 0 {
            let place = match place {
                FUNCTION => "a function",
                PARAMETER => "a parameter",
                _ => "a result",
            };
            return Err(fault(
                code::ATTRIBUTE,
                self.next_span(),
                format!("`{}` cannot stand on {place}", show(word)),
            ));
        }
        self.take(word);
        Ok(Some(match word {
            b"noundef" | b"nonnull" | b"noalias" => (name, Attr::UNIT),
            b"nocapture" => (name!("captures"), Attr::text("none")),
            _ => (name, self.attribute_value(word, in_group)?),
        }))
    }

    fn string_attribute(&mut self) -> Parse<(Name, Attr)> {
        let key = Name::new([b"\"", &*self.string()?].concat());
        Ok((key, if self.eat(b'=') { Attr::string(self.string()?) } else { Attr::string("") }))
    }

    fn attribute_value(&mut self, word: &[u8], in_group: bool) -> Parse<Attr> {
        let bytes = |align: Align| Attr::int(align.bytes() as i64);
        match word {
            b"align" | b"alignstack" if in_group => {
                self.expect(b'=').and_then(|()| self.alignment()).map(bytes)
            }
            b"align" if self.peek() != b'(' => self.alignment().map(bytes),
            b"align" | b"alignstack" => self.parenthesized(Self::alignment).map(bytes),
            b"dereferenceable" | b"dereferenceable_or_null" => {
                self.parenthesized(Self::dereferenceable_bytes)
            }
            b"byval" | b"byref" | b"sret" | b"inalloca" | b"preallocated" | b"elementtype" => {
                self.parenthesized(Self::ty).map(Attr::from)
            }
            b"range" => self.parenthesized(Self::range),
            b"memory" => self.parenthesized(Self::memory).map(Memory::attr),
            b"captures" => self.parenthesized(Self::captures),
            b"nofpclass" => self.parenthesized(Self::float_classes),
            b"initializes" => self.parenthesized(Self::initialized_ranges),
            b"allockind" => self.parenthesized(Self::allocation_kind),
            b"allocsize" | b"vscale_range" => {
                self.parenthesized(|parser| parser.pair(word == b"allocsize"))
            }
            b"uwtable" if self.peek() == b'(' => {
                self.parenthesized(|parser| match parser.eat_any(&["sync", "async"]) {
                    Some("sync") => Ok(Attr::text("sync")),
                    Some(_) => Ok(Attr::UNIT),
                    None => Err(parser.expected("`sync` or `async`")),
                })
            }
            _ => Ok(Attr::UNIT),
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

    fn dereferenceable_bytes(&mut self) -> Parse<Attr> {
        let start = self.at;
        match self.unsigned(u64::MAX)? {
            0 => Err(fault(
                code::ATTRIBUTE,
                self.since(start),
                "the number of dereferenceable bytes cannot be zero",
            )),
            bytes => Ok(Attr::int(bytes as i64)),
        }
    }

    fn range(&mut self) -> Parse<Attr> {
        let start = self.at;
        let ty = self.ty()?;
        let width =
            ty.int_width().ok_or_else(|| unfit(ty, self.since(start), "the type of a range"))?;
        let bound = |parser: &mut Self| {
            let mut wide = Self::new(parser.scanner, parser.names);
            let start = parser.at;
            let value = parser.integer(width)?;
            let exact = if width < 64 { wide.integer(64)? } else { value.clone() };
            if width < 64 && exact != value.resize_signed(64) && exact != value.resize_unsigned(64)
            {
                return Err(fault(
                    code::ATTRIBUTE,
                    parser.since(start),
                    "this bound is too large for its type",
                ));
            }
            Ok(Constant::int(ty, value))
        };
        let low = bound(self)?;
        self.expect(b',')?;
        let high = bound(self)?;
        if low == high && !low.is_zero() {
            return Err(fault(
                code::ATTRIBUTE,
                self.since(start),
                "a range with equal bounds must be `0, 0`",
            ));
        }
        Ok(Attr::list(&[Attr::from(&low), Attr::from(&high)]))
    }

    /// The one or two numbers of `allocsize` or `vscale_range`.
    fn pair(&mut self, are_indices: bool) -> Parse<Attr> {
        let start = self.at;
        let first = self.unsigned_32()?;
        let second = if self.eat(b',') {
            Some(self.unsigned_32()?)
        } else {
            (!are_indices).then_some(first)
        };
        if are_indices && second == Some(first) {
            return Err(fault(
                code::ATTRIBUTE,
                self.since(start),
                "`allocsize` needs two different parameters",
            ));
        }
        Ok(Attr::text(
            second.map_or_else(|| first.to_string(), |second| format!("{first},{second}")),
        ))
    }

    fn initialized_ranges(&mut self) -> Parse<Attr> {
        let mut ranges = Vec::new();
        let mut previous = None;
        while ranges.is_empty() || self.eat(b',') {
            let start = self.at;
            let (low, high) = self.parenthesized(|parser| {
                let low = parser.signed()?;
                parser.expect(b',')?;
                Ok((low, parser.signed()?))
            })?;
            if low >= high || previous >= Some(low) {
                let message = "initialized ranges must be in order, apart and not empty";
                return Err(fault(code::ATTRIBUTE, self.since(start), message));
            }
            previous = Some(high);
            ranges.push(format!("({low}, {high})"));
        }
        Ok(Attr::text(ranges.join(", ")))
    }

    fn allocation_kind(&mut self) -> Parse<Attr> {
        const KINDS: [&str; 6] = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];
        let span = self.next_span();
        let written = show(&self.string()?).into_owned();
        if let Some(unknown) = written.split(',').find(|kind| !KINDS.contains(kind)) {
            let error =
                fault(code::ATTRIBUTE, span, format!("`{unknown}` is no kind of allocation"));
            return Err(Box::new(error.suggest(unknown, KINDS)));
        }
        let kinds: Vec<_> = KINDS
            .into_iter()
            .filter(|kind| written.split(',').any(|other| other == *kind))
            .collect();
        Ok(Attr::text(format!("\"{}\"", kinds.join(","))))
    }

    fn float_classes(&mut self) -> Parse<Attr> {
        #[rustfmt::skip]
        const CLASSES: [(u64, &str); 16] = [
            (0x3ff, "all"), (3, "nan"), (1, "snan"), (2, "qnan"), (0x204, "inf"), (4, "ninf"), (0x200, "pinf"),
            (0x60, "zero"), (0x20, "nzero"), (0x40, "pzero"), (0x90, "sub"), (0x10, "nsub"), (0x80, "psub"),
            (0x108, "norm"), (8, "nnorm"), (0x100, "pnorm"),
        ];
        let before = self.scanner;
        let mut mask = if self.peek().is_ascii_digit() { self.unsigned(0x3ff)? } else { 0 };
        while let Some(class) = self.eat_known(|word| words::meaning(&CLASSES, word)) {
            mask |= class;
        }
        if mask == 0 {
            return Err(
                before.expected_among("a class of floats such as `nan`", CLASSES.map(|row| row.1))
            );
        }
        let covered = CLASSES.iter().filter(|&&(class, _)| {
            let covers = mask & class == class;
            mask &= if covers { !class } else { mask };
            covers
        });
        Ok(Attr::text(covered.map(|row| row.1).collect::<Vec<_>>().join(" ")))
    }

    /// An optional calling convention. The C convention gives nothing.
    #[inline]
    pub fn convention(&mut self) -> Parse<Option<Attr>> {
        let word = self.peek_word();
        if word.starts_with(b"cc") && word[2..].iter().all(u8::is_ascii_digit) {
            self.take(b"cc");
            return Ok(match self.unsigned(1023)? {
                0 => None,
                8 => Some(Attr::text("fastcc")),
                9 => Some(Attr::text("coldcc")),
                18 => Some(Attr::text("tailcc")),
                number => Some(Attr::text(format!("cc {number}"))),
            });
        }
        if !words::is_convention(word) {
            return Ok(None);
        }
        self.take(word);
        if word == b"riscv_vls_cc" && self.peek() == b'(' {
            return Ok(Some(Attr::text(format!(
                "riscv_vls_cc({})",
                self.parenthesized(|parser| parser.unsigned_32())?
            ))));
        }
        Ok((word != b"ccc").then(|| Attr::text(word)))
    }
}
