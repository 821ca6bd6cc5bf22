//! Checks the nodes that an item refers to through its source map.

use clave_ir::{
    AttrKind, Attributes, Body, Diagnostic, Opcode, Reference, Site, SourceMap, key, name,
};

use crate::metadata::{Kind, Metadata, View};
use crate::syntax::{code, undefined};

pub(super) fn check(metadata: &Metadata, body: &Body, map: &SourceMap) -> Vec<Diagnostic> {
    let mut missing = Vec::new();
    let mut has_tuples = false;
    for (index, &reference) in map.references.iter().enumerate() {
        let mut require = |number| match metadata.node(number) {
            Some(node) => has_tuples |= node.kind == Kind::Tuple,
            None => missing.push((index as u32, number)),
        };
        match reference {
            Reference::Node(number) => require(number),
            Reference::Text(span) => {
                View { text: &map.text, span }.references().for_each(|inner| require(inner.1))
            }
        }
    }
    let mut diagnostics = report_missing(map, &missing);
    if has_tuples && diagnostics.is_empty() {
        for (op, site) in map.ops.iter().take(body.op_count()) {
            let fault = attachment_fault(metadata, map, site, body.operator(op).attributes);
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
    metadata: &Metadata,
    map: &SourceMap,
    site: &Site,
    attributes: Attributes,
) -> Option<&'static str> {
    attributes.entries().iter().filter(|entry| entry.1.is_opaque()).find_map(|&(key, value)| {
        let AttrKind::Opaque(index) = value.kind() else { return None };
        let Reference::Node(number) = map.reference(site, index) else { return None };
        let node = metadata.node(number).filter(|_| key != key::LOOP)?;
        let operands = || metadata.body(node).operands();
        if key == name!("!alias.scope") || key == name!("!noalias") {
            let is_valid = operands().all(|scope| is_scope(metadata, scope));
            return (!is_valid)
                .then_some("an alias scope needs an identity and a domain, and may have a name");
        }
        let is_location = |operand| metadata.resolve(operand).is_location();
        if key::is_metadata(key) && node.kind == Kind::Tuple && operands().any(is_location) {
            return Some("only `!llvm.loop` can hold a debug location");
        }
        let is_group = |group: View<'_>| {
            let group = group.reference().and_then(|number| metadata.node(number));
            group.is_some_and(|group| {
                group.distinct && metadata.body(group).operands().next().is_none()
            })
        };
        (key == name!("!llvm.access.group") && !operands().all(is_group))
            .then_some("an access group must be a distinct node with no operands")
    })
}

fn is_scope(metadata: &Metadata, scope: View<'_>) -> bool {
    // An identity, then `fixed` operands, then perhaps a name.
    let is_well_formed = |node: View<'_>, fixed: usize| {
        let mut operands = metadata.resolve(node).operands();
        let is_identity =
            |first: View<'_>| first.string().is_some() || first.reference() == node.reference();
        operands.next().is_some_and(is_identity)
            && operands.by_ref().take(fixed).count() == fixed
            && operands.next().is_none_or(|name| name.string().is_some())
            && operands.next().is_none()
    };
    is_well_formed(scope, 1)
        && metadata.resolve(scope).operands().nth(1).is_some_and(|domain| is_well_formed(domain, 0))
}

/// LLVM takes this fault as a reason to drop all debug information, not to fail.
fn subprogram_warning(metadata: &Metadata, body: &Body, map: &SourceMap) -> Option<Diagnostic> {
    let root = body.root();
    let Reference::Node(number) = map.location(&map.ops[root])? else { return None };
    let kind = metadata.node(number)?.kind;
    (body.opcode(root) == Opcode::Function && !matches!(kind, Kind::Subprogram | Kind::Generic))
        .then(|| {
            Diagnostic::warning(
                code::METADATA,
                format!("the `!dbg` of a function must be a subprogram, not `{}`", kind.name()),
            )
            .at(root, "here")
            .help("LLVM will drop this file's debug information")
        })
}
