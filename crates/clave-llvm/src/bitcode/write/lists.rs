//! The tables of attributes. A list has a group for the function, for its result and for each of
//! its parameters.

use clave_ir::{Attr, Attributes, Name, key};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::WIDTH;
use super::types::Types;
use crate::Version;
use crate::bitcode::attributes::{self, FUNCTION_PLACE};
use crate::bitcode::codes::{attribute as code, block};
use crate::bitcode::stream::Writer;

#[derive(Default)]
pub(super) struct AttributeLists {
    /// The number of the list for all attributes of an operation.
    known: FxHashMap<Attributes, u32>,
    lists: IndexSet<SmallVec<[u64; 4]>, FxBuildHasher>,
    /// The number of the group at each place, or 0 if nothing is left of it.
    numbers: FxHashMap<(u64, Attributes), u64>,
    /// The record of each group.
    groups: Vec<Vec<u64>>,
}

impl AttributeLists {
    /// The number of the list of a function, a call or a variable, which is 0 if it is empty. Gives
    /// the key of an attribute that bitcode cannot hold.
    #[inline]
    pub fn number(
        &mut self,
        of: Attributes,
        version: Version,
        types: &mut Types,
    ) -> Result<u32, Name> {
        if let Some(&known) = self.known.get(&of) {
            return Ok(known);
        }
        let parameters = of.get(key::ARGUMENT_ATTRIBUTES).map_or(&[][..], Attr::items);
        let places = [(FUNCTION_PLACE, of.of_function()), (0, of.of_result(0))];
        let mut list = SmallVec::new();
        for (place, group) in
            places.into_iter().chain((1..).zip(parameters.iter().map(|each| each.entries())))
        {
            if !group.is_empty() {
                list.push(self.group(place, group, version, types)?);
            }
        }
        list.retain(|group| *group != 0);
        let number = if list.is_empty() { 0 } else { self.lists.insert_full(list).0 as u32 + 1 };
        self.known.insert(of, number);
        Ok(number)
    }

    fn group(
        &mut self,
        place: u64,
        group: Attributes,
        version: Version,
        types: &mut Types,
    ) -> Result<u64, Name> {
        if let Some(&known) = self.numbers.get(&(place, group)) {
            return Ok(known);
        }
        let mut number = self.groups.len() as u64 + 1;
        let mut record = vec![number, place];
        attributes::encode(group, version, &mut |ty| types.number(ty).into(), &mut record)?;
        if record.len() > 2 {
            self.groups.push(record);
        } else {
            number = 0;
        }
        self.numbers.insert((place, group), number);
        Ok(number)
    }

    pub fn write(&self, writer: &mut Writer) {
        if self.lists.is_empty() {
            return;
        }
        writer.enter(block::ATTRIBUTE_GROUPS, WIDTH);
        for group in &self.groups {
            writer.record(code::GROUP, group);
        }
        writer.exit();
        writer.enter(block::ATTRIBUTE_LISTS, WIDTH);
        for list in &self.lists {
            writer.record(code::LIST, list);
        }
        writer.exit();
    }
}
