//! Checks the nodes that an item refers to through its source map.

use clave_ir::format::Entry;
use clave_ir::{
    AttrKind, Attributes, Body, Diagnostic, Name, Opcode, Reference, Site, SourceMap, key, name,
};

use super::FileTables;
use crate::metadata::{Kind, Metadata, Operand, written_references};
use crate::syntax::{code, undefined};
use crate::verify::misspelling;

pub(super) fn check(tables: &FileTables, body: &Body, map: &SourceMap) -> Vec<Diagnostic> {
    let metadata = &tables.metadata;
    let mut missing = Vec::new();
    let mut has_tuples = false;
    for (index, &reference) in map.references.iter().enumerate() {
        let mut require = |number| match metadata.shape(number) {
            Some(shape) => has_tuples |= shape.kind == Kind::Tuple,
            None => missing.push((index as u32, number)),
        };
        match reference {
            Reference::Node(number) => require(number),
            Reference::Text(span) => written_references(map, span, require),
        }
    }
    let mut diagnostics = report_missing(map, &missing);
    if has_tuples && diagnostics.is_empty() {
        for (op, site) in map.ops.iter().take(body.op_count()) {
            let fault = attachment_fault(tables, map, site, body.operator(op).attributes);
            diagnostics.extend(
                fault.map(|message| Diagnostic::error(code::METADATA, message).at(op, "here")),
            );
        }
    }
    diagnostics.extend(subprogram_warning(metadata, body, map));
    diagnostics
}

fn report_missing(map: &SourceMap, missing: &[(u32, u32)]) -> Vec<Diagnostic> {
    if missing.is_empty() {
        return Vec::new();
    }
    let mut sites: Vec<_> = map.ops.values().chain(map.arguments.values()).collect();
    sites.sort_by_key(|site| (site.first_reference, site.span));
    let report = |&(index, number): &(u32, u32)| {
        let site = sites[..sites.partition_point(|site| site.first_reference <= index)].last()?;
        Some(undefined(format!("!{number}").as_bytes(), site.span))
    };
    missing.iter().filter_map(report).collect()
}

/// What is wrong with the opaque attachments among `attributes`.
fn attachment_fault(
    tables: &FileTables,
    map: &SourceMap,
    site: &Site,
    attributes: Attributes,
) -> Option<&'static str> {
    for &(key, value) in attributes.entries() {
        if value.is_opaque()
            && key != key::LOOP
            && key::is_metadata(key)
            && let AttrKind::Opaque(index) = value.kind()
            && let Reference::Node(number) = map.reference(site, index)
            && let Some(fault) = node_fault(tables, key, number)
        {
            return Some(fault);
        }
    }
    None
}

/// What is wrong with the node `number` as the attachment `key`.
fn node_fault(tables: &FileTables, key: Name, number: u32) -> Option<&'static str> {
    let is_scope_list = key == name!("!alias.scope") || key == name!("!noalias");
    let is_group_list = key == name!("!llvm.access.group");
    if !is_scope_list && !is_group_list && tables.metadata.shape(number)?.kind != Kind::Tuple {
        return None;
    }
    let operands = tables.node(number)?.operands;
    if is_scope_list && !operands.iter().all(|scope| is_scope(tables, scope)) {
        return Some("an alias scope needs an identity and a domain, and may have a name");
    }
    if operands.iter().any(|operand| tables.metadata.kind_of(operand) == Some(Kind::Location)) {
        return Some("only `!llvm.loop` can hold a debug location");
    }
    let is_group = |group| {
        tables.resolve(group).is_some_and(|group| group.distinct && group.operands.is_empty())
    };
    if is_group_list && !operands.iter().all(is_group) {
        return Some("an access group must be a distinct node with no operands");
    }
    None
}

fn is_scope<'a>(tables: &'a FileTables, scope: &Operand<'a>) -> bool {
    let is_identity = |first: &Operand<'_>, of: &Operand<'_>| {
        first.string().is_some() || first.reference() == of.reference()
    };
    let is_name = |rest: &[Operand<'_>]| matches!(rest, [] | [Operand::String(_)]);
    let Some(node) = tables.resolve(scope) else { return false };
    let [first, domain, rest @ ..] = &node.operands[..] else { return false };
    if !is_identity(first, scope) || !is_name(rest) {
        return false;
    }
    let Some(node) = tables.resolve(domain) else { return false };
    matches!(&node.operands[..], [first, rest @ ..] if is_identity(first, domain) && is_name(rest))
}

/// LLVM takes this fault as a reason to drop all debug information, not to fail.
fn subprogram_warning(metadata: &Metadata, body: &Body, map: &SourceMap) -> Option<Diagnostic> {
    let root = body.root();
    let Reference::Node(number) = map.location(&map.ops[root])? else { return None };
    let kind = metadata.shape(number)?.kind;
    if body.opcode(root) != Opcode::Function || matches!(kind, Kind::Subprogram | Kind::Generic) {
        return None;
    }
    let message = format!("the `!dbg` of a function must be a subprogram, not `{}`", kind.name());
    let warning = Diagnostic::warning(code::METADATA, message).at(root, "here");
    Some(warning.help("LLVM will drop this file's debug information"))
}

/// A warning for each declaration whose name is nearly that of an intrinsic. LLVM takes it for an
/// ordinary function, which no library defines.
pub(super) fn misspelled_intrinsics(entries: &[Entry]) -> impl Iterator<Item = Diagnostic> {
    entries.iter().filter_map(|entry| {
        let name = str::from_utf8(entry.name.bytes().strip_prefix(b"llvm.")?).ok()?;
        let meant = misspelling(name)?;
        let warning =
            Diagnostic::warning("clave::intrinsic", format!("`@llvm.{name}` is no intrinsic"));
        Some(warning.at(entry.symbol, "here").help(format!("did you mean `llvm.{meant}`?")))
    })
}
