//! The text of the attributes that stand for one number, such as `memory` and `captures`.

use clave_ir::Attr;

use super::{NoNames, Parser};
use crate::attributes::Packed;
use crate::attributes::packed::{
    ACCESSES, ALLOCATION_KINDS, ASYNCHRONOUS, CAPTURES, DENORMAL_MODES, FLOAT_CLASSES, LOCATIONS,
    Memory, NO_COUNT, SYNCHRONOUS,
};
use crate::syntax::spelling::show;
use crate::syntax::{Parse, Scanner, code, fault, words};

/// The number that the `value` of an attribute stands for.
pub(crate) fn packed_number(packed: Packed, value: Attr) -> Option<u64> {
    if packed == Packed::UnwindTable && value == Attr::UNIT {
        return Some(ASYNCHRONOUS);
    }
    Parser::new(Scanner::new(value.as_name()?.bytes(), 0), &NoNames).packed(packed).ok()
}

impl Parser<'_> {
    /// What stands between the parentheses of an attribute.
    pub(super) fn packed(&mut self, packed: Packed) -> Parse<u64> {
        match packed {
            Packed::AllocationKind => self.allocation_kind(),
            Packed::AllocationSize => self.allocation_size(),
            Packed::Captures => self.captures(),
            Packed::Denormals => self.denormals(),
            Packed::FloatClasses => self.float_classes(),
            Packed::Memory => self.memory(),
            Packed::ScaleRange => {
                let least = self.unsigned_32()?;
                let greatest = if self.eat(b',') { self.unsigned_32()? } else { least };
                Ok(u64::from(least) << 32 | u64::from(greatest))
            }
            Packed::UnwindTable => {
                self.one_of(&[(SYNCHRONOUS, "sync"), (ASYNCHRONOUS, "async")], "`sync` or `async`")
            }
        }
    }

    fn one_of(&mut self, table: &[(u64, &str)], what: &str) -> Parse<u64> {
        let meaning = self.eat_known(|word| words::meaning(table, word));
        meaning.ok_or_else(|| self.expected_among(what, table.iter().map(|row| row.1)))
    }

    fn allocation_kind(&mut self) -> Parse<u64> {
        let span = self.next_span();
        let mut kinds = 0;
        for word in self.string()?.split(|&byte| byte == b',') {
            let Some(kind) = words::meaning(&ALLOCATION_KINDS, word) else {
                let message = format!("`{}` is no kind of allocation", show(word));
                let error = fault(code::ATTRIBUTE, span, message);
                let known = ALLOCATION_KINDS.map(|row| row.1);
                return Err(Box::new(error.suggest(&show(word), known)));
            };
            kinds |= kind;
        }
        Ok(kinds)
    }

    fn allocation_size(&mut self) -> Parse<u64> {
        let start = self.at;
        let size = self.unsigned(NO_COUNT - 1)?;
        let count = if self.eat(b',') { self.unsigned(NO_COUNT - 1)? } else { NO_COUNT };
        if size == count {
            let message = "`allocsize` needs two different parameters";
            return Err(fault(code::ATTRIBUTE, self.since(start), message));
        }
        Ok(size << 32 | count)
    }

    fn captures(&mut self) -> Parse<u64> {
        let mut other = 0;
        let mut returned = None::<u64>;
        let mut is_first = true;
        loop {
            if returned.is_none() && self.eat_word("ret") {
                self.expect(b':')?;
                returned = Some(0);
                is_first = true;
            }
            let start = self.at;
            let component = self.one_of(&CAPTURES, "what is captured")?;
            let components = returned.as_mut().unwrap_or(&mut other);
            if !is_first && (component == 0 || *components == 0) {
                return Err(fault(code::ATTRIBUTE, self.since(start), "`none` must stand alone"));
            }
            *components |= component;
            is_first = false;
            if !self.eat(b',') {
                return Ok(other << 4 | returned.unwrap_or(other));
            }
        }
    }

    fn denormals(&mut self) -> Parse<u64> {
        let mut default = 0;
        if !self.is_word("float") {
            default = self.denormal_modes()?;
            if !self.eat(b',') {
                return Ok(default << 4 | default);
            }
        }
        self.expect_word("float")?;
        self.expect(b':')?;
        Ok(self.denormal_modes()? << 4 | default)
    }

    fn denormal_modes(&mut self) -> Parse<u64> {
        let what = "a mode such as `preservesign`";
        let output = self.one_of(&DENORMAL_MODES, what)?;
        let input = if self.eat(b'|') { self.one_of(&DENORMAL_MODES, what)? } else { output };
        Ok(input << 2 | output)
    }

    fn float_classes(&mut self) -> Parse<u64> {
        let before = self.scanner;
        let mut mask = if self.peek().is_ascii_digit() { self.unsigned(0x3ff)? } else { 0 };
        while let Some(class) = self.eat_known(|word| words::meaning(&FLOAT_CLASSES, word)) {
            mask |= class;
        }
        if mask == 0 {
            let known = FLOAT_CLASSES.map(|row| row.1);
            return Err(before.expected_among("a class of floats such as `nan`", known));
        }
        Ok(mask)
    }

    fn memory(&mut self) -> Parse<u64> {
        let mut memory = Memory(0);
        let mut has_location = false;
        loop {
            let start = self.at;
            let location = self.eat_known(|word| match word {
                b"target_mem" => Some(Memory::TARGETS),
                _ => words::meaning(&LOCATIONS, word),
            });
            if location.is_some() {
                self.expect(b':')?;
            }
            let Some(access) = self.eat_known(|word| words::meaning(&ACCESSES, word)) else {
                let known = ACCESSES.iter().chain(&LOCATIONS).map(|row| row.1);
                let what = "an access such as `read` or `argmem: write`";
                return Err(self.expected_among(what, known));
            };
            if location.is_none() && has_location {
                let message = "the default access must come first";
                return Err(fault(code::ATTRIBUTE, self.since(start), message));
            }
            has_location |= location.is_some();
            memory = memory.with(location.unwrap_or(Memory::ALL), access);
            if !self.eat(b',') {
                return Ok(memory.0);
            }
        }
    }
}
