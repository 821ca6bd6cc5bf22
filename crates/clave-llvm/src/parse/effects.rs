//! The `memory` and `captures` attributes, brought into the one spelling that LLVM prints.

use clave_ir::Attr;

use super::Parser;
use crate::syntax::{Parse, code, fault, words};

const ACCESSES: [(u8, &str); 4] = [(0, "none"), (1, "read"), (2, "write"), (3, "readwrite")];
const LOCATIONS: [(usize, &str); 5] = [
    (0, "argmem"),
    (1, "inaccessiblemem"),
    (2, "errnomem"),
    (3, "target_mem0"),
    (4, "target_mem1"),
];
const CAPTURES: [(u8, &str); 5] = [
    (0, "none"),
    (3, "address"),
    (1, "address_is_null"),
    (12, "provenance"),
    (4, "read_provenance"),
];

/// The access to each of [`LOCATIONS`], then to all other memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Memory([u8; 6]);

impl Memory {
    pub const ANY: Self = Self([3; 6]);

    /// What a function attribute from before `memory` allows.
    pub fn of_old_attribute(word: &[u8]) -> Option<Self> {
        Some(Self(match word {
            b"readnone" => [0; 6],
            b"readonly" => [1; 6],
            b"writeonly" => [2; 6],
            b"argmemonly" => [3, 0, 0, 0, 0, 0],
            b"inaccessiblememonly" => [0, 3, 0, 0, 0, 0],
            b"inaccessiblemem_or_argmemonly" => [3, 3, 0, 0, 0, 0],
            _ => return None,
        }))
    }

    pub fn intersect(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }

    pub fn attr(self) -> Attr {
        let other = self.0[5];
        let word = |access: u8| ACCESSES[access as usize].1;
        let default = (other != 0 || self.0 == [0; 6]).then(|| word(other).to_owned());
        let special = LOCATIONS.iter().filter(|&&(index, _)| self.0[index] != other);
        let special =
            special.map(|&(index, location)| format!("{location}: {}", word(self.0[index])));
        Attr::text(default.into_iter().chain(special).collect::<Vec<_>>().join(", "))
    }
}

impl Parser<'_> {
    pub(super) fn memory(&mut self) -> Parse<Memory> {
        let mut memory = Memory([0; 6]);
        let mut has_location = false;
        loop {
            let start = self.at;
            let location = self.eat_known(|word| words::meaning(&LOCATIONS, word));
            if location.is_some() {
                self.expect(b':')?;
            }
            let access =
                self.eat_known(|word| words::meaning(&ACCESSES, word)).ok_or_else(|| {
                    let known =
                        ACCESSES.map(|row| row.1).into_iter().chain(LOCATIONS.map(|row| row.1));
                    self.expected_among("an access such as `read` or `argmem: write`", known)
                })?;
            match location {
                Some(index) => (memory.0[index], has_location) = (access, true),
                None if has_location => {
                    return Err(fault(
                        code::ATTRIBUTE,
                        self.since(start),
                        "the default access must come first",
                    ));
                }
                None => memory = Memory([access; 6]),
            }
            if !self.eat(b',') {
                return Ok(memory);
            }
        }
    }

    pub(super) fn captures(&mut self) -> Parse<Attr> {
        let mut other = 0;
        let mut returned = None::<u8>;
        let mut count = 0;
        loop {
            if returned.is_none() && self.eat_word("ret") {
                self.expect(b':')?;
                (returned, count) = (Some(0), 0);
            }
            let start = self.at;
            let component = self.eat_known(|word| words::meaning(&CAPTURES, word));
            let component = component.ok_or_else(|| {
                self.expected_among("what is captured", CAPTURES.map(|row| row.1))
            })?;
            let components = returned.as_mut().unwrap_or(&mut other);
            if count > 0 && (component == 0 || *components == 0) {
                return Err(fault(code::ATTRIBUTE, self.since(start), "`none` must stand alone"));
            }
            *components |= component;
            count += 1;
            if !self.eat(b',') {
                return Ok(spell_captures(other, returned.unwrap_or(other)));
            }
        }
    }
}

fn spell_captures(other: u8, returned: u8) -> Attr {
    let mut text = smallvec::SmallVec::<[u8; 96]>::new();
    let mut push = |prefix: &str, components: u8| {
        let is_present = |&&(bits, _): &&(u8, &str)| match bits {
            0 => components == 0,
            _ => bits == components & 3 || bits == components & 12,
        };
        for (index, (_, word)) in CAPTURES.iter().filter(is_present).enumerate() {
            let separator = if text.is_empty() { "" } else { ", " };
            for part in [separator, if index == 0 { prefix } else { "" }, word] {
                text.extend_from_slice(part.as_bytes());
            }
        }
    };
    if other != 0 || returned == 0 {
        push("", other);
    }
    if returned != other {
        push("ret: ", returned);
    }
    Attr::text(text)
}
