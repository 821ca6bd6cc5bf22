//! Gives local symbols and named types an identity that survives renumbering and moved lines.
//!
//! Front ends number their private constants in order of appearance, so one new string renames all
//! later ones. A local symbol is therefore known by the stem of its name, by its content if it is a
//! constant, and by its position among the symbols that agree in both. Line numbers count for
//! neither. Any choice here is correct, since positions keep all symbols apart; a poor one only
//! makes a rebuild do more.

use clave_ir::{Constant, ConstantKind, Name, Symbol, Type, TypeKind, name};
use memchr::memmem;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Header;
use crate::syntax::spelling::without_numeric_suffix;

/// How many references deep the content of a constant reaches.
const DEEPEST: usize = 16;

/// The stems of the constants that rustc numbers, in base 36 or after a hash.
const COUNTED: [&str; 3] = ["anon", "vtable", "str"];

/// What stands for the item at `index` before symbols have their identities.
pub(crate) fn placeholder(index: usize) -> Symbol {
    Symbol::tagged(name!("\0"), index as u64 + 1)
}

/// The symbol of each header.
pub(super) fn symbols(
    headers: &[Header],
    salt: u64,
    initializer: &mut dyn FnMut(usize) -> Option<Constant>,
) -> Vec<Symbol> {
    let mut hasher = Hasher { headers, initializer, known: vec![None; headers.len()] };
    let mut ordinals = FxHashMap::<u64, u64>::default();
    let mut symbols = Vec::with_capacity(headers.len());
    for (index, header) in headers.iter().enumerate() {
        if !is_tagged(header) {
            symbols.push(Symbol::external(header.key.name));
            continue;
        }
        let Essence { stem, hash } = hasher.essence(index, 0);
        let ordinal = ordinals.entry(hash).and_modify(|ordinal| *ordinal += 1).or_default();
        let tag = xxh3_64_with_seed([hash, *ordinal].map(u64::to_le_bytes).as_flattened(), salt);
        symbols.push(Symbol::tagged(Name::new(stem), tag.max(1)));
    }
    symbols
}

fn is_tagged(header: &Header) -> bool {
    header.is_local || header.key.name.bytes().is_empty()
}

/// What stays of a symbol when its front end runs again.
#[derive(Clone, Copy)]
struct Essence {
    stem: &'static [u8],
    hash: u64,
}

impl Essence {
    fn of_name(name: &'static [u8]) -> Self {
        let is_counted = |stem: &&str| {
            name.strip_prefix(stem.as_bytes()).is_some_and(|rest| rest.starts_with(b"."))
        };
        let stem = match COUNTED.into_iter().find(is_counted) {
            Some(stem) => stem.as_bytes(),
            None => without_numeric_suffix(name),
        };
        Self { stem, hash: xxh3_64_with_seed(stem, 0) }
    }
}

/// Whether `name` already is a hash of the content, as those of rustc's constants are.
fn is_named_by_content(name: &[u8]) -> bool {
    name.strip_prefix(b"alloc_").is_some_and(|hash| hash.len() == 32)
}

/// The file and the column in a constant that has the form of Rust's `Location`: the address and
/// length of the file's name, then the line and the column in four bytes each.
fn file_and_column(constant: &Constant) -> Option<(&Constant, &[u8])> {
    let ConstantKind::Aggregate(members) = &constant.kind else { return None };
    let [file, Constant { kind: ConstantKind::Bytes(rest), .. }] = &members[..] else {
        return None;
    };
    let is_location = file.as_symbol().is_some() && matches!(rest.len(), 12 | 16);
    is_location.then(|| (file, &rest[rest.len() - 4..]))
}

struct Hasher<'a> {
    headers: &'a [Header],
    initializer: &'a mut dyn FnMut(usize) -> Option<Constant>,
    known: Vec<Option<Essence>>,
}

impl Hasher<'_> {
    fn essence(&mut self, index: usize, depth: usize) -> Essence {
        if let Some(known) = self.known[index] {
            return known;
        }
        let header = &self.headers[index];
        let name = header.key.name.bytes();
        let mut essence = Essence::of_name(name);
        if !header.is_constant || !is_tagged(header) || depth >= DEEPEST {
            return essence;
        }
        // A reference back to this constant sees only its name.
        self.known[index] = Some(essence);
        let Some(content) = (self.initializer)(index) else { return essence };
        let is_from_rustc = is_named_by_content(name) || essence.stem == b"anon";
        if is_from_rustc && let Some((file, column)) = file_and_column(&content) {
            let hash = xxh3_64_with_seed(column, self.content(file, 0, depth));
            essence = Essence { stem: b"location", hash };
        } else if !is_named_by_content(name) {
            essence.hash = self.content(&content, essence.hash, depth);
        }
        *self.known[index].insert(essence)
    }

    /// Adds the numbers, bytes and symbols in `constant` to `hash`.
    fn content(&mut self, constant: &Constant, hash: u64, depth: usize) -> u64 {
        let add = |number: u64| xxh3_64_with_seed(&number.to_le_bytes(), hash);
        let parts = match &constant.kind {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                return add(bits.to_u64().unwrap_or(0));
            }
            ConstantKind::Bytes(bytes) => return xxh3_64_with_seed(bytes, hash),
            ConstantKind::Symbol(symbol) | ConstantKind::BlockAddress(symbol, _) => {
                let index = symbol.tag().checked_sub(1);
                return add(index.map_or(0, |index| self.essence(index as usize, depth + 1).hash));
            }
            ConstantKind::Aggregate(members) => &members[..],
            ConstantKind::Splat(lane) => std::slice::from_ref(&**lane),
            ConstantKind::Expression(expression) => &expression.operands,
            _ => return add(constant.ty.member_count().unwrap_or(0)),
        };
        parts.iter().fold(hash, |hash, part| self.content(part, hash, depth))
    }
}

/// Knows a named structure by the stem of its name, its body, and its position among those that
/// agree in both.
#[derive(Default)]
pub(super) struct Structures {
    counts: FxHashMap<(Name, Option<Type>), u32>,
}

impl Structures {
    /// The next structure with this name and body.
    pub fn name(&mut self, name: Name, body: Option<Type>) -> Type {
        // rustc names a closure by its place, as in `{closure@src/main.rs:3:20: 3:23}`.
        let name = name.bytes();
        let place = memmem::find(name, b".rs:").unwrap_or(name.len());
        let stem = Name::new(without_numeric_suffix(&name[..place]));
        let count = self.counts.entry((stem, body)).or_default();
        *count += 1;
        Type::new(TypeKind::Named { stem, ordinal: *count - 1, body })
    }
}
