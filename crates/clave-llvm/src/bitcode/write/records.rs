//! Records whose numbers are not all known yet.
//!
//! Bitcode numbers types, symbols and metadata across the whole module. An item's records therefore
//! name what they [need](Need), and the numbers are put in when the bits are written.

use std::sync::Arc;

use clave_ir::format::Hole;
use clave_ir::{Attributes, Name, Symbol, Type};
use rustc_hash::FxHashMap;

/// Something whose number the module decides.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Need {
    Type(Type),
    /// The list for the attributes of a call.
    Attributes(Attributes),
    Symbol(Symbol),
    /// A function that is called with this signature. It is declared if no item is.
    Callee(Symbol, Type),
    /// The block with this label in a function.
    Block(Symbol, Name),
    Metadata(Hole),
    /// The nth piece of metadata that only the function can see.
    LocalMetadata(u32),
    /// The kind of an attachment, with its sigil.
    Kind(Name),
    BundleTag(Name),
    SyncScope(Name),
}

/// What a word of [`Records`] stands for. The rest of its bits are its payload.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Word {
    /// An operand that is the payload.
    Number,
    /// An operand that is in the next two words.
    Wide,
    /// The absolute number of the nth local value.
    Local,
    /// The number of the nth need.
    Need,
    /// One more than that.
    NeedPlusOne,
    /// How far the nth need is before the local value in the next word.
    Distance,
    /// The same, with a sign.
    SignedDistance,
    /// The bytes of the nth string, each an operand.
    String,
    /// Ends a record whose code is the payload.
    End,
    /// The record for the nth location that a file has as a node.
    Location,
    /// Opens the block whose code is the payload.
    Enter,
    Exit,
}

const KIND_BITS: u32 = 4;

impl Word {
    /// The word of this kind with this payload.
    #[inline(always)]
    pub fn with(self, payload: u32) -> u32 {
        payload << KIND_BITS | self as u32
    }

    /// The kind and the payload of a word.
    #[inline(always)]
    pub fn split(word: u32) -> (Self, u32) {
        use Word::*;
        #[rustfmt::skip]
        const KINDS: [Word; 1 << KIND_BITS] = [
            Number, Wide, Local, Need, NeedPlusOne, Distance, SignedDistance, String, End, Location,
            Enter, Exit, Exit, Exit, Exit, Exit,
        ];
        (KINDS[word as usize % KINDS.len()], word >> KIND_BITS)
    }
}

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub(super) struct Records {
    pub words: Vec<u32>,
    pub needs: Vec<Need>,
    pub strings: Vec<Arc<[u8]>>,
    /// The file and the number of each location that is a node. Looking at them only when the bits
    /// are written keeps an item from depending on its file's metadata.
    pub locations: Vec<(u32, u32)>,
}

/// Where a value is among those that records can name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Place {
    Symbol(Symbol),
    /// The nth argument, constant or instruction.
    Local(u32),
}

/// Makes [`Records`].
#[derive(Default)]
pub(super) struct Recorder {
    pub records: Records,
    indices: FxHashMap<Need, u32>,
    /// The first thing that could not be written, such as "the type `index`".
    pub refused: Option<String>,
}

impl Recorder {
    #[inline(always)]
    pub fn word(&mut self, kind: Word, payload: u32) {
        self.records.words.push(kind.with(payload));
    }

    #[inline(always)]
    pub fn number(&mut self, number: impl Into<u64>) {
        let number = number.into();
        if number < 1 << (u32::BITS - KIND_BITS) {
            return self.word(Word::Number, number as u32);
        }
        self.word(Word::Wide, 0);
        self.records.words.extend([number as u32, (number >> 32) as u32]);
    }

    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = u64>) {
        for number in numbers {
            self.number(number);
        }
    }

    /// A number that is left out at the end of a record if it is zero.
    #[inline]
    pub fn unless_zero(&mut self, number: u64) {
        if number != 0 {
            self.number(number);
        }
    }

    pub fn string(&mut self, bytes: impl Into<Arc<[u8]>>) {
        self.word(Word::String, self.records.strings.len() as u32);
        self.records.strings.push(bytes.into());
    }

    /// The index of `need`.
    #[inline]
    fn index(&mut self, need: Need) -> u32 {
        let next = self.records.needs.len() as u32;
        let index = *self.indices.entry(need).or_insert(next);
        if index == next {
            if let Need::Type(ty) | Need::Callee(_, ty) = need
                && let Some(refusal) = super::types::refusal(ty)
            {
                self.refuse(refusal);
            }
            self.records.needs.push(need);
        }
        index
    }

    #[inline]
    pub fn need(&mut self, need: Need) {
        self.need_as(Word::Need, need);
    }

    #[inline]
    pub fn need_as(&mut self, kind: Word, need: Need) {
        let index = self.index(need);
        self.word(kind, index);
    }

    /// How far `need` is before the local value `position`, as a word of this `kind`.
    #[inline]
    pub fn distance(&mut self, kind: Word, need: Need, position: u32) {
        self.need_as(kind, need);
        self.records.words.push(position);
    }

    #[inline]
    pub fn ty(&mut self, ty: Type) {
        self.need(Need::Type(ty));
    }

    #[inline]
    pub fn absolute(&mut self, place: Place) {
        match place {
            Place::Symbol(symbol) => self.need(Need::Symbol(symbol)),
            Place::Local(local) => self.word(Word::Local, local),
        }
    }

    /// The record for the location that is the node `number` of `file`.
    #[inline]
    pub fn location(&mut self, file: u32, number: u32) {
        self.word(Word::Location, self.records.locations.len() as u32);
        self.records.locations.push((file, number));
    }

    #[inline(always)]
    pub fn end(&mut self, code: u32) {
        self.word(Word::End, code);
    }

    /// Makes a block of what `write` records, unless that is nothing.
    pub fn block(&mut self, id: u32, write: impl FnOnce(&mut Self)) {
        self.word(Word::Enter, id);
        let start = self.records.words.len();
        write(self);
        self.close_block(start);
    }

    /// Closes the block whose records start at `start`, or takes it back if it has none.
    pub fn close_block(&mut self, start: usize) {
        if self.records.words.len() == start {
            self.records.words.pop();
        } else {
            self.word(Word::Exit, 0);
        }
    }

    /// Records the words that `write` makes somewhere else, to be put in later.
    pub fn aside(&mut self, words: &mut Vec<u32>, write: impl FnOnce(&mut Self)) {
        std::mem::swap(&mut self.records.words, words);
        write(self);
        std::mem::swap(&mut self.records.words, words);
    }

    #[cold]
    pub fn refuse(&mut self, what: impl Into<String>) {
        self.refused.get_or_insert_with(|| what.into());
    }
}
