//! Turns phis into block arguments, and their entries into the arguments of edges.

use std::ops::Range;

use clave_ir::{Attributes, Block, Diagnostic, Edge, Opcode, Span, Value};
use cranelift_entity::SecondaryMap;

use super::Reader;
use super::locals::Destination;
use crate::incoming::Incoming;
use crate::syntax::{Parse, code, fault};

#[derive(Default)]
pub(super) struct Phis {
    /// The phis in the order of the text, so those of one block are together.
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

impl Reader<'_> {
    /// What follows `phi`.
    pub(super) fn phi(&mut self, block: Block) -> Parse<Value> {
        // A phi takes the same flags as a select.
        let flags = self.input.flags(Opcode::Select);
        let ty = self.input.value_type()?;
        let first = self.phis.entries.len();
        let mut more = self.input.peek() == b'[';
        while more {
            let start = self.input.at;
            self.input.expect(b'[')?;
            let value = self.value(ty, Destination::Incoming(self.phis.entries.len()))?;
            self.input.expect(b',')?;
            let source = self.block()?;
            self.input.expect(b']')?;
            self.phis.entries.push(Entry { value, source, span: self.input.since(start) });
            more = self.more();
        }
        self.instruction_attachments()?;
        let site = self.end();
        if let Some(op) = self.builder.first_op(block).or(self.records.first().copied()) {
            let error = fault(
                code::PHI,
                site.span,
                "a phi must come before the other instructions of its block",
            );
            return Err(Box::new(error.at(self.map.ops[op].span, "move it above this")));
        }
        if self.builder.is_entry(block) {
            return Err(fault(
                code::PHI,
                site.span,
                "the entry block has no predecessors, so it cannot have a phi",
            ));
        }
        let argument = self.builder.add_argument(block, ty);
        if !flags.is_empty() || !self.entries.is_empty() {
            self.builder.set_argument_details(argument, flags, Attributes::new(&self.entries));
        }
        self.map.arguments.insert(argument, site);
        self.phis.phis.push(Phi { block, argument, entries: first..self.phis.entries.len() });
        Ok(argument)
    }

    /// Gives each edge the values that the phis of its target take from it.
    pub(super) fn connect_phis(&mut self) {
        let Phis { phis, entries } = std::mem::take(&mut self.phis);
        if phis.is_empty() {
            return;
        }
        let incoming = Incoming::new(&self.builder);
        let mut tallies = SecondaryMap::new();
        let mut values = Vec::new();
        for phis in phis.chunk_by(|left, right| left.block == right.block) {
            let edges = incoming.of(phis[0].block);
            values.clear();
            for phi in phis {
                let entries = &entries[phi.entries.clone()];
                let sources = edges.iter().map(|&edge| self.builder.edge_source_block(edge));
                let agree = |pair: &[Entry]| {
                    pair[0].source != pair[1].source || pair[0].value == pair[1].value
                };
                if sources.eq(entries.iter().map(|entry| entry.source))
                    && entries.windows(2).all(agree)
                {
                    values.extend(entries.iter().map(|entry| entry.value));
                } else if let Err(error) =
                    self.match_entries(phi, entries, edges, &mut tallies, &mut values)
                {
                    return self.diagnostics.push(*error);
                }
            }
            for (index, &edge) in edges.iter().enumerate() {
                self.operands.clear();
                self.operands.extend(values[index..].iter().step_by(edges.len()));
                self.builder.set_edge_arguments(edge, &self.operands);
            }
        }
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
        let name = |block| self.map.spell(self.map.blocks[block]).unwrap_or_default();
        for (index, entry) in entries.iter().enumerate() {
            let tally = &mut tallies[entry.source];
            let first = entries[*tally.entry.get_or_insert(index)];
            tally.surplus += 1;
            if first.value != entry.value {
                let message =
                    format!("this phi has two different values for `%{}`", name(entry.source));
                let error = Diagnostic::error(code::PHI, message).at(entry.span, "this one");
                return Err(Box::new(error.at(first.span, "and this one")));
            }
        }
        for &edge in edges {
            let source = self.builder.edge_source_block(edge);
            let tally = &mut tallies[source];
            tally.surplus -= 1;
            let Some(entry) = tally.entry.filter(|_| tally.surplus >= 0) else {
                let lack = if tally.entry.is_some() { "too few entries" } else { "no entry" };
                let error = Diagnostic::error(
                    code::PHI,
                    format!("this phi has {lack} for `%{}`", name(source)),
                )
                .at(self.map.arguments[&phi.argument].span, "this phi")
                .at(self.map.ops[self.builder.edge_source(edge)].span, "this leads to its block");
                return Err(Box::new(
                    error.help("a phi needs one entry for each edge into its block"),
                ));
            };
            values.push(entries[entry].value);
        }
        for entry in entries {
            if std::mem::take(&mut tallies[entry.source]).surplus > 0 {
                let source = name(entry.source);
                let target = name(phi.block);
                let message = match edges
                    .iter()
                    .any(|&edge| self.builder.edge_source_block(edge) == entry.source)
                {
                    true => format!(
                        "this phi has more entries for `%{source}` than there are edges from it"
                    ),
                    false => format!("`%{source}` is not a predecessor of `%{target}`"),
                };
                return Err(fault(code::PHI, entry.span, message));
            }
        }
        self.map
            .entry_orders
            .insert(phi.argument, entries.iter().map(|entry| entry.source).collect());
        Ok(())
    }
}
