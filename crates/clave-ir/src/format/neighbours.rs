//! Finds the names that a misspelled one may stand for, without a pass over all names per mistake.
//!
//! A typo leaves either the start or the end of a name intact. The right name is therefore close to
//! the wrong one when all are sorted, either forwards or backwards.

use std::cmp::Ordering;
use std::sync::OnceLock;

use super::Key;
use crate::Name;

/// How many names on either side count as close.
const REACH: usize = 12;

const ORDERS: [fn(&Key, &Key) -> Ordering; 2] = [
    |left, right| (left.space, left.name.bytes()).cmp(&(right.space, right.name.bytes())),
    |left, right| left.space.cmp(&right.space).then_with(|| backwards(left).cmp(backwards(right))),
];

fn backwards(key: &Key) -> impl Iterator<Item = &'static u8> + use<> {
    key.name.bytes().iter().rev()
}

/// The names of a file in both orders. They are sorted when the first mistake is found.
#[derive(Default)]
pub struct Neighbours(OnceLock<[Vec<Key>; 2]>);

impl Neighbours {
    /// The names in the space of `key` that are close to it. `keys` must be the same in every call.
    pub fn around<'a>(&self, key: Key, keys: impl Iterator<Item = &'a Key> + Clone) -> Vec<Name> {
        let sort = |order| {
            let mut named: Vec<Key> =
                keys.clone().filter(|key| !key.name.bytes().is_empty()).copied().collect();
            named.sort_by(order);
            named
        };
        let close = self.0.get_or_init(|| ORDERS.map(sort)).iter().zip(ORDERS).flat_map(
            |(sorted, order)| {
                let middle = sorted.partition_point(|other| order(other, &key).is_lt());
                sorted[middle.saturating_sub(REACH)..].iter().take(2 * REACH)
            },
        );
        close.filter(|other| other.space == key.space).map(|other| other.name).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_at_either_end_finds_the_name_among_many() {
        let key = |name: &str| Key { space: 0, name: Name::new(name), number: 0 };
        let keys: Vec<Key> = (0..5000).map(|number| key(&format!("open_{number}_file"))).collect();
        let neighbours = Neighbours::default();
        for typo in ["poen_1234_file", "open_1234_flie"] {
            let found = neighbours.around(key(typo), keys.iter());
            assert!(
                found.contains(&Name::new("open_1234_file")) && found.len() <= 4 * REACH,
                "{typo}: {found:?}"
            );
        }
    }
}
