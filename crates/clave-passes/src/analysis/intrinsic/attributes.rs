//! What each intrinsic does, as LLVM defines it.
//!
//! LLVM ignores the attributes on an intrinsic's declaration, and so do the passes.

use std::sync::LazyLock;

use clave_ir::{Symbol, recent};
use rustc_hash::FxHashMap;

use crate::analysis::{Behavior, Facts, MemoryEffects};

/// The behaviors in the table, and the index of each name's.
struct Table {
    behaviors: Vec<Behavior>,
    names: FxHashMap<&'static [u8], usize>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| Table::read(include_str!("attributes.txt")));

/// What the intrinsic `symbol` does. One that is not listed may do anything, and is convergent.
pub(super) fn of(symbol: Symbol) -> Behavior {
    recent!(Symbol => Behavior, symbol, |symbol| {
        let name = symbol.external_name().and_then(|name| name.strip_prefix(b"llvm."));
        let listed = name.and_then(|name| TABLE.find(name));
        listed.unwrap_or(Behavior { facts: Facts::CONVERGENT, ..Behavior::UNKNOWN })
    })
}

impl Table {
    fn read(text: &'static str) -> Self {
        let mut table = Self { behaviors: Vec::new(), names: FxHashMap::default() };
        table.names.reserve(text.len() / 16);
        for line in text.lines() {
            if let Some(description) = line.strip_prefix('=') {
                table.behaviors.push(described(description));
            } else if !line.starts_with('#') {
                for name in line.split_ascii_whitespace() {
                    table.names.insert(name.as_bytes(), table.behaviors.len() - 1);
                }
            }
        }
        table
    }

    /// The entry for `name`, which may end in types such as `.v4i32.p0`.
    fn find(&self, mut name: &[u8]) -> Option<Behavior> {
        loop {
            if let Some(&index) = self.names.get(name) {
                return Some(self.behaviors[index]);
            }
            let (stem, suffix) = name.split_at(name.iter().rposition(|&byte| byte == b'.')?);
            let is_type = suffix.get(1).is_some_and(u8::is_ascii_alphabetic)
                && suffix.iter().any(u8::is_ascii_digit);
            if !is_type {
                return None;
            }
            name = stem;
        }
    }
}

fn described(description: &str) -> Behavior {
    let mut columns = description.split(';');
    let mut column = || columns.next().expect("a description has three columns").trim();
    let facts = column().split(' ').map(|word| Facts::named(word.as_bytes())).collect();
    let memory = MemoryEffects::parse(column());
    Behavior { memory, facts, ..Behavior::UNKNOWN }.with_arguments(column())
}

#[cfg(test)]
mod tests {
    use clave_ir::{Effects, Name};

    use super::*;

    fn behavior(name: &str) -> Behavior {
        of(Symbol::external(Name::new(name)))
    }

    #[test]
    fn types_at_the_end_of_a_name_are_ignored() {
        let copy = behavior("llvm.memcpy.p0.p1.i64");
        assert_eq!([copy.access(0), copy.access(1)], [Effects::WRITE, Effects::READ]);
        assert_eq!(behavior("llvm.x86.sse2.pmovmskb.128").memory, MemoryEffects::NONE);
    }

    #[test]
    fn a_longer_name_is_another_intrinsic() {
        let unknown = behavior("llvm.fabs.of.tomorrow.f32");
        assert_eq!(unknown.effects(), Effects::WORST);
        assert!(unknown.captures(0));
    }
}
