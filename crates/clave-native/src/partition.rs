//! Decides which items are compiled together.
//!
//! The items keep the order of the file, so neighbours stay close in memory, and a callee tends to
//! share a unit with the callers that inline it. A run that is too large is cut before the item
//! whose identity hashes lowest, and so on for both halves. Where the cuts fall then depends on the
//! items nearby and not on positions, so an edit moves at most the cuts beside it.

use clave_ir::format::OutputItem;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The most text that a unit of several groups has, in bytes. Starting `llc` costs about as much as
/// compiling a tenth of that, and a whole unit compiles in a fraction of a second.
const UNIT_SIZE: usize = 340_000;

/// The indices of the items in each unit, in order. Each of the `groups` stays whole, and one that
/// defines an `isolated` symbol stays alone.
pub(crate) fn partition(
    items: &[OutputItem<'_>],
    groups: &[Vec<usize>],
    isolated: &[Vec<u8>],
) -> Vec<Vec<usize>> {
    let is_isolated =
        |&index: &usize| isolated.iter().any(|name| name == items[index].entry.name.bytes());
    let describe = |group: &Vec<usize>| {
        let symbol = items[group[0]].entry.symbol;
        let mut size: usize = group.iter().map(|&index| items[index].encoded.size()).sum();
        if group.iter().any(is_isolated) {
            size += UNIT_SIZE + 1;
        }
        (size, xxh3_64_with_seed(symbol.stem().bytes(), symbol.tag()))
    };
    let members = |run: std::ops::Range<usize>| {
        let mut members: Vec<usize> = groups[run].concat();
        members.sort_unstable();
        members
    };
    let runs = cut(&groups.iter().map(describe).collect::<Vec<_>>(), UNIT_SIZE);
    runs.into_iter().map(members).collect()
}

/// Cuts a list of sizes and hashes into runs. A large entry stands alone, so that its neighbours
/// compile without it.
fn cut(entries: &[(usize, u64)], limit: usize) -> Vec<std::ops::Range<usize>> {
    let is_large = |index: usize| entries[index].0 > limit / 2;
    let priority = |&index: &usize| (!is_large(index) && !is_large(index - 1), entries[index].1);
    let mut runs = Vec::new();
    let mut pending = Vec::from_iter(Some(0..entries.len()));
    while let Some(run) = pending.pop() {
        let is_too_large = entries[run.clone()].iter().map(|entry| entry.0).sum::<usize>() > limit;
        if is_too_large && let Some(middle) = (run.start + 1..run.end).min_by_key(priority) {
            pending.extend([middle..run.end, run.start..middle]);
        } else {
            runs.push(run);
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_entry_changes_only_the_runs_beside_it() {
        let entry = |seed: u64| (10 + seed as usize % 7, xxh3_64_with_seed(b"", seed));
        let runs = |entries: &[(usize, u64)]| {
            cut(entries, 300).into_iter().map(|run| entries[run].to_vec()).collect()
        };
        let entries: Vec<_> = (0..1000).map(entry).collect();
        let before: Vec<Vec<_>> = runs(&entries);
        assert_eq!(before.concat(), entries);
        assert!(before.len() > 40);
        for position in (0..1000).step_by(37) {
            let after: Vec<Vec<_>> = runs(
                &[&entries[..position], &[entry(5000 + position as u64)], &entries[position..]]
                    .concat(),
            );
            assert!(after.iter().filter(|run| !before.contains(run)).count() <= 4, "at {position}");
        }
    }
}
