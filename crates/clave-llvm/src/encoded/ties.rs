//! What ties an item to others more closely than a symbol does. Few items have any of it.

use clave_ir::format::Printable;
use clave_ir::{Attr, Body, Constant, ConstantKind, Linkage, Name, Opcode, Symbol, key, name};

use super::{assembly_of, constant_of, header_constants, operand_of};
use crate::origins::Sources;

#[derive(Clone, PartialEq, Default)]
pub(crate) struct Ties {
    /// Each piece of inline assembly, with the position of the file that it was written in.
    pub assembly: Vec<(u32, Name)>,
    /// The blocks whose addresses it takes.
    pub block_addresses: Vec<(Symbol, Name)>,
    /// Its own blocks whose addresses are taken, each with its position.
    labels: Vec<(Name, u32)>,
    /// The symbols that the assembler must see with it: the one that it is associated with, and the
    /// ends of each distance in its data that no relocation can say.
    pub neighbours: Vec<Symbol>,
    /// The array of a variable with appending linkage.
    pub appended: Option<Constant>,
}

impl Ties {
    pub(super) const NONE: &Self = &Self {
        assembly: Vec::new(),
        block_addresses: Vec::new(),
        labels: Vec::new(),
        neighbours: Vec::new(),
        appended: None,
    };

    /// The ties of `item`, if it has any.
    pub(super) fn of(item: &Printable<'_>, sources: &Sources<'_>) -> Option<Self> {
        let body = item.body;
        let attributes = body.operator(body.root()).attributes;
        let mut ties = Self::default();
        for constant in header_constants(attributes).chain(operand_of(body)) {
            ties.search(constant, Some(item.symbol));
        }
        let associated = attributes.get(name!("!associated")).map_or(&[][..], Attr::items);
        ties.neighbours
            .extend(associated.iter().filter_map(|target| target.as_constant()?.as_symbol()));
        let linkage = attributes.get(key::LINKAGE).and_then(|word| word.as_name());
        if linkage.is_some_and(|word| word.bytes() == Linkage::Appending.word().as_bytes()) {
            ties.appended = operand_of(body).cloned();
        }
        if body.entry().is_some() {
            ties.search_code(body, sources);
        }
        (ties != *Self::NONE).then_some(ties)
    }

    /// The position of the block with this label.
    pub fn block_with(&self, label: Name) -> Option<u32> {
        Some(self.labels.iter().find(|block| block.0 == label)?.1)
    }

    fn search_code(&mut self, body: &Body, sources: &Sources<'_>) {
        for (position, block) in (0..).zip(body.child_blocks(body.root())) {
            self.labels.extend(body.label(block).map(|label| (label, position)));
        }
        // A body may hold constants that it no longer uses, so they only tell whether to look.
        let mut possible = Self::default();
        for constant in body.constants() {
            possible.search(constant, None);
        }
        let has_assembly = body.constants().iter().any(|constant| assembly_of(constant).is_some());
        if possible.block_addresses.is_empty() && !has_assembly {
            return;
        }
        for op in body.all_ops() {
            for constant in body.inputs(op).filter_map(|value| constant_of(body, value)) {
                self.search(constant, None);
                if let Some(code) =
                    assembly_of(constant).and_then(|parts| parts.items()[0].as_name())
                {
                    self.assembly.push((sources.frames[sources.op(op).frame].file, code));
                }
            }
        }
    }

    /// Finds the ties in `constant`, which is a part of the data of `holder` or else of some code.
    fn search(&mut self, constant: &Constant, holder: Option<Symbol>) {
        let parts = match &constant.kind {
            &ConstantKind::BlockAddress(function, label) => {
                return self.block_addresses.push((function, label));
            }
            ConstantKind::Aggregate(members) => &members[..],
            ConstantKind::Splat(lane) => std::slice::from_ref(&**lane),
            ConstantKind::Expression(expression) => {
                if let (Opcode::Sub, [_, base]) =
                    (expression.operator.opcode, &expression.operands[..])
                    && let Some(holder) = holder
                    && base.symbols().iter().any(|&symbol| symbol != holder)
                {
                    self.neighbours.extend(constant.symbols());
                }
                &expression.operands
            }
            _ => return,
        };
        for part in parts {
            self.search(part, holder);
        }
    }
}
