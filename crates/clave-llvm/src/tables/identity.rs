//! Gives local symbols an identity that survives renumbering.
//!
//! Front ends number their private constants in order of appearance, so one new string renames all
//! later ones. A local symbol is therefore known by the stem of its name, by its content if it is a
//! constant, and by its position among the symbols that agree in both. Any choice here is correct,
//! since positions keep all symbols apart; a poor one only makes a rebuild do more.

use clave_ir::format::Key;
use clave_ir::{Name, Span, Symbol};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::symbols::Header;
use crate::parse::key_of;
use crate::syntax::Scanner;
use crate::syntax::spelling::without_numeric_suffix;

/// How many references deep the content of a constant reaches.
const DEEPEST: usize = 16;

/// The symbol of each header.
pub(super) fn symbols(text: &[u8], headers: &[Header<'_>], salt: u64) -> Vec<Symbol> {
    let is_tagged = |header: &Header<'_>| header.is_local || header.is_numbered;
    let constants = headers
        .iter()
        .enumerate()
        .filter(|(_, header)| is_tagged(header) && header.constant.is_some());
    let constants = constants.map(|(index, header)| (header.key, index)).collect();
    let mut hasher = Hasher { text, headers, constants, hashes: vec![None; headers.len()] };
    let mut ordinals = FxHashMap::<u64, u64>::default();
    let symbol = |(index, header): (usize, &Header<'_>)| {
        if !is_tagged(header) {
            return Symbol::external(header.key.name);
        }
        let hash = hasher.hash(index, 0);
        let ordinal = ordinals.entry(hash).and_modify(|ordinal| *ordinal += 1).or_default();
        let tag = xxh3_64_with_seed([hash, *ordinal].map(u64::to_le_bytes).as_flattened(), salt);
        Symbol::tagged(Name::new(stem(header.key.name.bytes())), tag.max(1))
    };
    headers.iter().enumerate().map(symbol).collect()
}

/// What stays of a name when its front end runs again. rustc counts in base 36, and puts a hash in
/// some names.
fn stem(name: &[u8]) -> &[u8] {
    let counted =
        ["anon.", "vtable.", "str."].into_iter().find(|prefix| name.starts_with(prefix.as_bytes()));
    counted.map_or_else(|| without_numeric_suffix(name), |prefix| &name[..prefix.len() - 1])
}

/// Whether `name` already is a hash of the content, as those of rustc's constants are.
fn is_named_by_content(name: &[u8]) -> bool {
    name.strip_prefix(b"alloc_").is_some_and(|hash| hash.len() == 32)
}

struct Hasher<'a> {
    text: &'a [u8],
    headers: &'a [Header<'a>],
    /// The index of each local constant.
    constants: FxHashMap<Key, usize>,
    hashes: Vec<Option<u64>>,
}

impl Hasher<'_> {
    fn hash(&mut self, index: usize, depth: usize) -> u64 {
        if let Some(hash) = self.hashes[index] {
            return hash;
        }
        let header = &self.headers[index];
        let of_name = xxh3_64_with_seed(stem(header.key.name.bytes()), 0);
        let needs_content = depth < DEEPEST && !is_named_by_content(header.key.name.bytes());
        let Some(span) = header.constant.filter(|_| needs_content) else { return of_name };
        // A reference back to this constant sees only its name.
        self.hashes[index] = Some(of_name);
        let hash = self.content(span, of_name, depth);
        *self.hashes[index].insert(hash)
    }

    fn content(&mut self, span: Span, mut hash: u64, depth: usize) -> u64 {
        let mut scanner = Scanner::within(self.text, span);
        while !scanner.is_done() && !matches!(scanner.peek(), b'!' | b'#') {
            let mut ahead = scanner;
            let token = scanner.token();
            hash = match token[0] {
                sigil @ (b'@' | b'%') if let Ok(name) = ahead.identifier(sigil) => {
                    match (sigil == b'@').then(|| self.constants.get(&key_of(&name))).flatten() {
                        Some(&index) => {
                            xxh3_64_with_seed(&self.hash(index, depth + 1).to_le_bytes(), hash)
                        }
                        None => xxh3_64_with_seed(stem(&name.name()), hash),
                    }
                }
                b',' => hash,
                _ => xxh3_64_with_seed(token, hash),
            };
        }
        hash
    }
}
