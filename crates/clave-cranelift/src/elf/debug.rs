//! The debug sections of an object.
//!
//! Its functions are described in many small units. An edit then leaves nearly all of them as they
//! were, and a debugger or a backtrace reads only those that it needs. A unit ends after a function
//! whose name hashes to a multiple of [`FUNCTIONS_PER_UNIT`], so a new function moves no other end.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clave_ir::{Fingerprint, Symbol};
use gimli::write::RelocationTarget;
use object::SectionKind;
use rustc_hash::FxHashMap;

use super::debug_unit::{self, Described, Written};
use super::{Location, Writer};

const FUNCTIONS_PER_UNIT: u128 = 128;
/// How many objects may be written without a unit before it is forgotten.
const OBJECTS_KEPT_FOR: u64 = 16;

/// The debug information of recent objects, for the next ones to share.
#[derive(Default)]
pub struct DebugUnits(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    objects: u64,
    /// By fingerprint, each with the count of objects at its last use.
    units: FxHashMap<u128, (Arc<Written>, u64)>,
}

/// A function that has debug information, and its place.
pub(super) struct Placed<'a> {
    pub symbol: Symbol,
    pub described: Described<'a>,
    pub location: Location,
}

impl Writer<'_> {
    pub(super) fn add_debug_sections(
        &mut self,
        functions: &[Placed<'_>],
        units: &DebugUnits,
    ) -> gimli::write::Result<()> {
        let ends_unit = |function: &Placed<'_>| {
            function.symbol.fingerprint().is_multiple_of(FUNCTIONS_PER_UNIT)
        };
        units.start_object();
        // A unit has one language.
        let runs = functions.chunk_by(|a, b| a.described.is_rust() == b.described.is_rust());
        for functions in runs.flat_map(|run| run.split_inclusive(ends_unit)) {
            let described: Vec<_> = functions.iter().map(|function| function.described).collect();
            self.add_unit(&*units.unit(&described)?, functions);
        }
        Ok(())
    }

    fn add_unit(&mut self, unit: &Written, functions: &[Placed<'_>]) {
        let mut starts = FxHashMap::default();
        for (id, content) in unit {
            let section = self.named_section(id.name().into(), SectionKind::Debug, None);
            starts.insert(*id, self.append(section, content.bytes(), 1));
        }
        for (id, content) in unit {
            self.relocate_table(starts[id], content, |target| match target {
                RelocationTarget::Symbol(position) => functions[position].location,
                RelocationTarget::Section(id) => starts[&id],
            });
        }
    }
}

impl DebugUnits {
    fn start_object(&self) {
        let Kept { objects, units } = &mut *self.kept();
        *objects += 1;
        units.retain(|_, (_, last_use)| *objects - *last_use <= OBJECTS_KEPT_FOR);
    }

    fn unit(&self, functions: &[Described<'_>]) -> gimli::write::Result<Arc<Written>> {
        let fingerprint = debug_unit::fingerprint(functions);
        let known = self.kept().units.get(&fingerprint).map(|(unit, _)| Arc::clone(unit));
        let unit = match known {
            Some(unit) => unit,
            None => Arc::new(debug_unit::write(functions)?),
        };
        let Kept { objects, units } = &mut *self.kept();
        units.insert(fingerprint, (Arc::clone(&unit), *objects));
        Ok(unit)
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
