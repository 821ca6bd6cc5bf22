//! Finds the value of each load, makes the block arguments that this takes, and erases the slots.

use clave_ir::{Block, DominatorTree, Edge, Editor, Frontiers, Value};
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::timeline::{History, Scope, Source, Timeline};
use super::{Slot, debug};
use crate::rewrite::remove_trivial_arguments;

pub(super) fn rename(editor: &mut Editor, slots: &[Slot]) {
    let tree = editor.dominators();
    let timeline = Timeline::new(editor, &tree, slots);
    let mut renamer = Renamer {
        tree: &tree,
        timeline: &timeline,
        frontiers: None,
        replacements: SecondaryMap::new(),
        joined: Vec::new(),
        tables: Tables::default(),
    };
    renamer.replacements.resize(editor.value_count());
    for (index, slot) in slots.iter().enumerate() {
        renamer.find_sources(index, slot);
        renamer.resolve_loads(editor, index, slot);
        debug::describe_values(
            editor,
            slot,
            renamer.tables.needed.iter().map(|&(_, argument)| argument),
        );
    }
    for slot in slots.iter() {
        renamer.erase(editor, slot);
    }
    renamer.remove_trivial_joins(editor);
}

struct Renamer<'a> {
    tree: &'a DominatorTree,
    timeline: &'a Timeline,
    frontiers: Option<Frontiers<'a>>,
    /// The value of each load, which may be that of another.
    replacements: SecondaryMap<Value, PackedOption<Value>>,
    /// The blocks that have gained an argument.
    joined: Vec<Block>,
    tables: Tables,
}

/// What is known of the current slot.
#[derive(Default)]
struct Tables {
    scopes: Vec<Scope>,
    history: History,
    /// The blocks where different stores meet, each with its argument once that is needed.
    joins: Vec<(Block, Option<Value>)>,
    /// The joins that have an argument, in the order in which they got it.
    needed: Vec<(Block, Value)>,
    edges: Vec<Edge>,
}

impl Renamer<'_> {
    /// Builds the history of the slot's stores and joins.
    fn find_sources(&mut self, index: usize, slot: &Slot) {
        let tree = self.tree;
        let timeline = self.timeline;
        let Tables { scopes, history, joins, .. } = &mut self.tables;
        scopes.clear();
        joins.clear();
        let mut last_store = None;
        let mut covered_until = 0;
        let mut loads_are_local = true;
        let mut loads_are_covered = true;
        for event in timeline.events(index) {
            if event.is_store {
                let leave = timeline.visit(event.block).leave;
                scopes.push(Scope {
                    start: event.time,
                    leave,
                    source: Source::Stored(event.value),
                });
                last_store = Some(event.block);
                covered_until = covered_until.max(leave);
            } else {
                loads_are_local &= last_store == Some(event.block);
                loads_are_covered &= event.time < covered_until;
            }
        }
        history.rebuild(scopes);
        // No join can matter if each load follows a store in its own block, or if one store
        // dominates them all.
        if loads_are_local || scopes.len() <= usize::from(loads_are_covered) {
            return;
        }
        // If a store dominates each load, then one dominates each block where the slot is live.
        let may_be_live = |block| {
            if loads_are_covered {
                !matches!(history.at(timeline.visit(block).start), Source::Uninitialized)
            } else {
                block != slot.block && tree.dominates(slot.block, block)
            }
        };
        let stores = timeline.events(index).filter(|event| event.is_store).map(|event| event.block);
        for block in
            self.frontiers.get_or_insert_with(|| Frontiers::new(tree)).iterated(stores, may_be_live)
        {
            let visit = timeline.visit(block);
            let source = Source::Join(joins.len() as u32);
            scopes.push(Scope { start: visit.start, leave: visit.leave, source });
            joins.push((block, None));
        }
        scopes.sort_unstable_by_key(|scope| scope.start);
        history.rebuild(scopes);
    }

    /// Notes the value of each load, and gives each argument that one needs its inputs.
    fn resolve_loads(&mut self, editor: &mut Editor, index: usize, slot: &Slot) {
        let tables = &mut self.tables;
        tables.needed.clear();
        for load in self.timeline.events(index).filter(|event| !event.is_store) {
            self.replacements[load.value] =
                tables.value_of(editor, slot, tables.history.at(load.time)).into();
        }
        let mut done = 0;
        while let Some(&(block, _)) = tables.needed.get(done) {
            tables.edges.extend(editor.incoming(block));
            while let Some(edge) = tables.edges.pop() {
                let source =
                    tables.history.at(self.timeline.visit(editor.edge_source_block(edge)).end);
                let input = tables.value_of(editor, slot, source);
                editor.push_edge_argument(edge, input);
            }
            self.joined.push(block);
            done += 1;
        }
    }

    /// Erases the slot and its users. A load in an unreachable block gives `poison`.
    fn erase(&mut self, editor: &mut Editor, slot: &Slot) {
        while let Some(user) = { editor.users(slot.address).next() } {
            if let Some(result) = editor.results(user).first() {
                if self.replacements[result].is_some() {
                    editor.replace_all_uses(result, self.final_value(result));
                } else if editor.as_access(user).is_none() {
                    while let Some(marker) = { editor.users(result).next() } {
                        editor.discard(marker);
                    }
                }
            }
            editor.discard(user);
        }
        editor.discard(slot.alloca);
    }

    /// Follows the replacements from `load` to a value that stays, and shortens that path.
    fn final_value(&mut self, load: Value) -> Value {
        let mut last = load;
        while let Some(next) = self.replacements[last].expand() {
            last = next;
        }
        let mut current = load;
        while let Some(next) = self.replacements[current].expand().filter(|&next| next != last) {
            self.replacements[current] = last.into();
            current = next;
        }
        last
    }

    /// Different stores may have stored the same value.
    fn remove_trivial_joins(&mut self, editor: &mut Editor) {
        self.joined.sort_unstable_by_key(|&block| self.timeline.visit(block).start);
        self.joined.dedup();
        for &block in &self.joined {
            remove_trivial_arguments(editor, block);
        }
    }
}

impl Tables {
    #[inline]
    fn value_of(&mut self, editor: &mut Editor, slot: &Slot, source: Source) -> Value {
        match source {
            Source::Stored(value) => value,
            Source::Uninitialized => editor.constant(slot.initial_value()),
            Source::Join(index) => {
                let (block, argument) = &mut self.joins[index as usize];
                *argument.get_or_insert_with(|| {
                    let argument = editor.add_bare_argument(*block, slot.ty);
                    editor.name_like(argument, slot.address);
                    self.needed.push((*block, argument));
                    argument
                })
            }
        }
    }
}
