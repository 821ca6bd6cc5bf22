//! `deco.name_hint`: names for values that have only numbers.

use std::collections::{HashMap, HashSet};

use clave_ir::{Body, LocalName, Opcode, SourceMap};

use crate::kind::string;
use crate::kinds::NAME_HINT;

/// Gives each hinted operation's first result a name from the hint, unless the text gives it one.
pub(crate) fn apply_name_hints(body: &Body, map: &mut SourceMap) {
    if !body.has_decorations() {
        return;
    }
    let hint = Opcode::of(&NAME_HINT);
    let mut taken: HashSet<_> = map
        .values
        .values()
        .chain(map.blocks.values())
        .filter_map(|&name| map.spell(name))
        .collect();
    let mut suffixes = HashMap::<String, usize>::new();
    for op in body.all_ops().filter(|&op| body.results(op).len() == 1) {
        let hints = body.decorations(op).filter(|&decoration| body.opcode(decoration) == hint);
        let texts = hints.filter_map(|decoration| {
            string(body.as_constant(*body.operands(decoration).first()?)?)
        });
        let Some(text) = texts.map(|text| text.bytes()).min() else { continue };
        if let LocalName::Text(_) = map.values[body.result(op)] {
            continue;
        }
        let stem = identifier(text);
        let suffix = suffixes.entry(stem.clone()).or_default();
        let mut name = stem.clone();
        while !taken.insert(name.clone()) {
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        map.values[body.result(op)] = LocalName::Text(map.store(name.as_bytes()));
    }
}

/// `text` as a name that both formats take without quotes.
fn identifier(text: &[u8]) -> String {
    let prefix = text.first().is_none_or(u8::is_ascii_digit).then_some('_');
    prefix
        .into_iter()
        .chain(
            text.iter().map(|&byte| if byte.is_ascii_alphanumeric() { byte.into() } else { '_' }),
        )
        .collect()
}
