//! What hover takes from a body that has been read: types and source positions.

use clave_db::ReadItem;
use clave_ir::lower::SourcePosition;
use clave_ir::{Op, Place, Value};

use crate::names::{Grammar, Mention, Scan};

/// The name and type of each value that `definition` defines. MLIR's `%x:2` defines two.
pub(super) fn types(
    item: &ReadItem<'_>,
    grammar: &dyn Grammar,
    definition: &Mention<'_>,
) -> Vec<(String, String)> {
    let mut namesakes: Vec<(Value, String)> = Vec::new();
    for (value, &name) in item.map.values.iter() {
        let Some(spelled) = item.map.spell(name) else { continue };
        let stem = spelled.split('#').next().filter(|_| !spelled.starts_with('"'));
        if grammar.name(stem.unwrap_or(&spelled).as_bytes()) == definition.name {
            namesakes.push((value, spelled));
        }
    }
    // Regions side by side may use the same names.
    if namesakes.len() > 1 {
        let distance = |value| {
            let span = item.format.locate(item.text, item.body, item.map, Place::Value(value));
            (item.start + span.start).abs_diff(definition.span.start)
        };
        let least = namesakes.iter().map(|&(value, _)| distance(value)).min();
        namesakes.retain(|&(value, _)| Some(distance(value)) == least);
    }
    let typed =
        |(value, name)| (format!("%{name}"), item.format.type_name(item.body.type_of(value)));
    namesakes.into_iter().map(typed).collect()
}

/// The source positions of the operation whose text holds `offset`.
pub(super) fn positions(item: &ReadItem<'_>, scan: &Scan<'_>, offset: u32) -> Vec<SourcePosition> {
    let is_phi =
        |site: &clave_ir::Site| site.span.shifted(item.start).range().contains(&(offset as usize));
    if item.map.arguments.values().any(is_phi) {
        return Vec::new();
    }
    item.source_positions(operation_at(item, scan, offset))
}

/// The last operation that starts before `offset`, leaving out those in regions that have ended:
/// the location of an operation follows its regions.
fn operation_at(item: &ReadItem<'_>, scan: &Scan<'_>, offset: u32) -> Op {
    let sites = item.map.ops.iter().filter(|(_, site)| !site.span.is_empty());
    let mut starts: Vec<_> = sites.map(|(op, site)| (item.start + site.span.start, op)).collect();
    starts.sort_unstable_by_key(|&(start, _)| start);
    let mut limit = offset;
    loop {
        let count = starts.partition_point(|&(start, _)| start <= limit);
        let Some(&(start, op)) = starts[..count].last() else { return item.body.root() };
        let regions = scan.outward(scan.scope_at(start)).map(|scope| scan.scopes[scope].span);
        match regions.filter(|region| region.end <= offset && region.start < start).last() {
            Some(ended) => limit = ended.start,
            None => return op,
        }
    }
}
