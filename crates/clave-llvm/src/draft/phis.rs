//! Turns phis into block arguments, and their entries into the arguments of edges.

use std::ops::Range;

use clave_ir::{Attributes, Block, Diagnostic, Edge, Flags, Span, Type, Value};
use cranelift_entity::SecondaryMap;

use super::{Destination, Draft};
use crate::incoming::Incoming;
use crate::syntax::{Parse, code, fault};

#[derive(Default)]
pub(super) struct Phis {
    /// The phis in the order in which they were read, so those of one block are together.
    phis: Vec<Phi>,
    entries: Vec<Entry>,
}

struct Phi {
    block: Block,
    argument: Value,
    entries: Range<usize>,
}

#[derive(Clone, Copy)]
struct Entry {
    value: Value,
    source: Block,
    span: Span,
}

/// What one phi says about one predecessor.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The index of its first entry.
    entry: Option<usize>,
    /// Its entries less its edges.
    surplus: i64,
}

impl Phis {
    pub fn fill(&mut self, entry: usize, value: Value) {
        self.entries[entry].value = value;
    }
}

impl Draft {
    /// Adds an entry to the phi that is being read. Its value may be [pending](Self::fill).
    #[inline]
    pub fn phi_entry(&mut self, value: Value, source: Block, span: Span) {
        if value == Value::PENDING {
            self.pending.push(Destination::Incoming(self.phis.entries.len()));
        }
        self.phis.entries.push(Entry { value, source, span });
    }

    /// Makes the phi whose parts have been read.
    pub fn phi(&mut self, block: Block, ty: Type, flags: Flags) -> Parse<Value> {
        let span = self.site.span;
        if let Some(op) = self.builder.first_op(block).or(self.records.first().copied()) {
            let message = "a phi must come before the other instructions of its block";
            let error = fault(code::PHI, span, message);
            return Err(Box::new(error.at(self.map.ops[op].span, "move it above this")));
        }
        if self.builder.is_entry(block) {
            let message = "the entry block has no predecessors, so it cannot have a phi";
            return Err(fault(code::PHI, span, message));
        }
        let argument = self.builder.add_argument(block, ty);
        if !flags.is_empty() || !self.entries.is_empty() {
            self.builder.set_argument_details(argument, flags, Attributes::new(&self.entries));
        }
        self.map.arguments.insert(argument, self.site);
        let first = self.phis.phis.last().map_or(0, |previous| previous.entries.end);
        self.phis.phis.push(Phi { block, argument, entries: first..self.phis.entries.len() });
        Ok(argument)
    }

    /// Gives each edge the values that the phis of its target take from it.
    pub fn connect_phis(&mut self) -> Parse<()> {
        let Phis { phis, entries } = std::mem::take(&mut self.phis);
        if phis.is_empty() {
            return Ok(());
        }
        let incoming = Incoming::new(&self.builder);
        let mut tallies = SecondaryMap::new();
        let mut values = Vec::new();
        for phis in phis.chunk_by(|left, right| left.block == right.block) {
            let edges = incoming.of(phis[0].block);
            values.clear();
            for phi in phis {
                let entries = &entries[phi.entries.clone()];
                if self.are_in_order(entries, edges) {
                    values.extend(entries.iter().map(|entry| entry.value));
                } else {
                    self.match_entries(phi, entries, edges, &mut tallies, &mut values)?;
                }
            }
            for (index, &edge) in edges.iter().enumerate() {
                self.operands.clear();
                self.operands.extend(values[index..].iter().step_by(edges.len()));
                self.builder.set_edge_arguments(edge, &self.operands);
            }
        }
        Ok(())
    }

    /// Whether the entries are those of `edges` one by one, and agree where a source repeats.
    fn are_in_order(&self, entries: &[Entry], edges: &[Edge]) -> bool {
        let sources = edges.iter().map(|&edge| self.builder.edge_source_block(edge));
        let agree =
            |pair: &[Entry]| pair[0].source != pair[1].source || pair[0].value == pair[1].value;
        sources.eq(entries.iter().map(|entry| entry.source)) && entries.windows(2).all(agree)
    }

    /// Appends the value for each of `edges` to `values`, for a phi whose entries are in another
    /// order.
    fn match_entries(
        &mut self,
        phi: &Phi,
        entries: &[Entry],
        edges: &[Edge],
        tallies: &mut SecondaryMap<Block, Tally>,
        values: &mut Vec<Value>,
    ) -> Parse<()> {
        for (index, entry) in entries.iter().enumerate() {
            let tally = &mut tallies[entry.source];
            let first = entries[*tally.entry.get_or_insert(index)];
            tally.surplus += 1;
            if first.value != entry.value {
                let source = self.block_name(entry.source);
                let message = format!("this phi has two different values for `%{source}`");
                let error = Diagnostic::error(code::PHI, message).at(entry.span, "this one");
                return Err(Box::new(error.at(first.span, "and this one")));
            }
        }
        for &edge in edges {
            let tally = &mut tallies[self.builder.edge_source_block(edge)];
            tally.surplus -= 1;
            match tally.entry {
                Some(entry) if tally.surplus >= 0 => values.push(entries[entry].value),
                Some(_) => return Err(self.lacking(phi, edge, "too few entries")),
                None => return Err(self.lacking(phi, edge, "no entry")),
            }
        }
        for entry in entries {
            if std::mem::take(&mut tallies[entry.source]).surplus > 0 {
                return Err(self.superfluous(phi, entry, edges));
            }
        }
        let order = entries.iter().map(|entry| entry.source).collect();
        self.map.entry_orders.insert(phi.argument, order);
        Ok(())
    }

    fn lacking(&self, phi: &Phi, edge: Edge, lack: &str) -> Box<Diagnostic> {
        let source = self.block_name(self.builder.edge_source_block(edge));
        let error = Diagnostic::error(code::PHI, format!("this phi has {lack} for `%{source}`"))
            .at(self.map.arguments[&phi.argument].span, "this phi")
            .at(self.map.ops[self.builder.edge_source(edge)].span, "this leads to its block");
        Box::new(error.help("a phi needs one entry for each edge into its block"))
    }

    fn superfluous(&self, phi: &Phi, entry: &Entry, edges: &[Edge]) -> Box<Diagnostic> {
        let source = self.block_name(entry.source);
        let mut sources = edges.iter().map(|&edge| self.builder.edge_source_block(edge));
        let message = if sources.any(|other| other == entry.source) {
            format!("this phi has more entries for `%{source}` than there are edges from it")
        } else {
            format!("`%{source}` is not a predecessor of `%{}`", self.block_name(phi.block))
        };
        fault(code::PHI, entry.span, message)
    }

    fn block_name(&self, block: Block) -> String {
        self.map.spell(self.map.blocks[block]).unwrap_or_default()
    }
}
