//! Drops the items that no root reaches.
//!
//! The system's linker keeps or drops a comdat as a whole, so one that is reached keeps all its
//! members.

use clave_ir::{Name, key};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::plan::{Plan, Planner, Survey, Surveyed};

/// The planner of `globaldce`.
pub static GLOBAL_DCE: Planner = Planner { facts: None, plan };

fn plan(survey: &Survey<'_>) -> Plan {
    let is_needed = needed_items(survey, |_| true);
    let dropped = (0..is_needed.len()).filter(|&position| !is_needed[position]).collect();
    Plan { dropped, ..Plan::default() }
}

/// For each item, whether a root reaches it.
///
/// The search is breadth first, and asks only for the mentions of what it reaches. It shows each
/// wave of items to `prepare` first, which can read them in parallel, and says whether to go on.
pub fn needed_items(survey: &Survey<'_>, mut prepare: impl FnMut(&[usize]) -> bool) -> Vec<bool> {
    let count = survey.items.len();
    let mut unreached: FxHashMap<_, SmallVec<[usize; 1]>> =
        FxHashMap::with_capacity_and_hasher(count, Default::default());
    let mut comdats = FxHashMap::<_, SmallVec<[usize; 1]>>::default();
    for (position, item) in survey.items.iter().enumerate() {
        unreached.entry(item.symbol).or_default().push(position);
        if let Some(comdat) = comdat(item) {
            comdats.entry(comdat).or_default().push(position);
        }
    }

    let mut is_needed = vec![false; count];
    let mut wave: Vec<usize> = (0..count).filter(|&item| survey.items[item].is_root).collect();
    loop {
        wave.retain(|&position| !std::mem::replace(&mut is_needed[position], true));
        if wave.is_empty() || !prepare(&wave) {
            return is_needed;
        }
        for position in std::mem::take(&mut wave) {
            let item = &survey.items[position];
            for symbol in (survey.mentions)(position).iter().chain([&item.symbol]) {
                wave.extend(unreached.remove(symbol).unwrap_or_default());
            }
            if let Some(comdat) = comdat(item) {
                wave.extend(comdats.remove(&comdat).unwrap_or_default());
            }
        }
    }
}

/// The item's copy of its comdat.
fn comdat(item: &Surveyed) -> Option<(Name, u32)> {
    Some((item.header.operator.attributes.get(key::COMDAT)?.as_name()?, item.file))
}
