//! Encodes one item. The result does not depend on the rest of the module.

use clave_ir::format::{Hole, Printable};
use clave_ir::{Constant, Diagnostic, Name, Opcode, Symbol};

use super::function::Encoder;
use super::records::{Need, Place, Recorder, Records, Word};
use crate::Version;
use crate::bitcode::codes::{block, name};
use crate::encoded::{self, Form, Item, check_root, is_nothing, unwritable};
use crate::origins::{Fresh, Origins, attached};
use crate::print::names::Names;

/// What bitcode has of an item beside its header, which is written from its declaration.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub(crate) struct Parts {
    /// The value of a variable, or what an alias stands for.
    pub(super) operand: Option<Constant>,
    /// The attachments of an item that has no code.
    pub(super) attachments: Vec<(Name, Hole)>,
    pub(super) fresh: Vec<Fresh<'static>>,
    /// The block of a function.
    pub(super) code: Records,
    /// How many of its words are left without the names of values, which come last.
    pub(super) nameless: usize,
    /// Whether the body is as it was read.
    pub(super) is_untouched: bool,
    /// The symbols in its header and its operand.
    mentioned: Vec<Symbol>,
}

impl Parts {
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let needed = self.code.needs.iter().filter_map(|need| match *need {
            Need::Symbol(symbol) | Need::Callee(symbol, _) => Some(symbol),
            _ => None,
        });
        self.mentioned.iter().copied().chain(needed)
    }

    /// Whether it refers to a numbered node of some file.
    pub fn has_nodes(&self) -> bool {
        let needed =
            self.code.needs.iter().any(|need| matches!(need, Need::Metadata(Hole::Node { .. })));
        let attached = self.attachments.iter().any(|(_, node)| matches!(node, Hole::Node { .. }));
        needed || attached || !self.fresh.is_empty() || !self.code.locations.is_empty()
    }
}

pub(crate) fn encode(item: &Printable<'_>) -> Result<Item, Diagnostic> {
    let body = item.body;
    let root = body.root();
    let mut origins = Origins::new(item);
    if is_nothing(body) {
        return Ok(Item::new(item, &origins.sources, 0));
    }
    check_root(body)?;
    let operator = body.operator(root);
    let mut parts = Parts { is_untouched: origins.sources.is_untouched(), ..Parts::default() };
    let mut instructions = 0;
    if let Some(what) = super::types::refusal(operator.subject) {
        return Err(unwritable(body, root, &what));
    }
    if body.opcode(root) == Opcode::Function && body.entry().is_some() {
        let mut encoder = Encoder::new(body, Version::of(item), &mut origins);
        encoder.function(item)?;
        instructions = encoder.count;
        parts.nameless = encoder.recorder.records.words.len();
        record_names(&mut encoder);
        parts.code = encoder.recorder.records.clone();
    } else {
        parts.operand = encoded::operand_of(body).cloned();
        let at = origins.sources.op(root);
        for (key, value) in attached(operator.attributes) {
            if let Some(link) = origins.attachment(key, value, at) {
                parts.attachments.push((key, origins.hoisted(link)));
            }
        }
    }
    for constant in encoded::header_constants(operator.attributes).chain(&parts.operand) {
        parts.mentioned.extend(constant.symbols());
    }
    let mut item = Item::new(item, &origins.sources, instructions);
    parts.fresh = origins.fresh.into_iter().map(Fresh::into_owned).collect();
    item.form = Form::Bitcode(parts);
    Ok(item)
}

/// Records the names that the text of the function would have.
fn record_names(encoder: &mut Encoder<'_, '_>) {
    let body = encoder.body;
    // Text gives a name to each block whose address is taken.
    if !encoder.origins.sources.has_names() && body.labels().is_empty() {
        return;
    }
    let names = Names::new(body, &encoder.origins.sources);
    let record = |recorder: &mut Recorder, kind, number, name: &[u8], code| {
        recorder.word(kind, number);
        recorder.numbers(name.iter().copied().map(u64::from));
        recorder.end(code);
    };
    encoder.recorder.block(block::NAMES, |recorder| {
        for block in body.child_blocks(body.root()) {
            if let Some(name) = names.of_block(block) {
                record(recorder, Word::Number, encoder.blocks[block], &name, name::BLOCK);
            }
            let results = body.ops(block).filter_map(|op| body.results(op).first());
            for value in body.arguments(block).iter().copied().chain(results) {
                if let Some(Place::Local(local)) = encoder.places[value]
                    && let Some(name) = names.of_value(value)
                {
                    record(recorder, Word::Local, local, &name, name::VALUE);
                }
            }
        }
    });
}
