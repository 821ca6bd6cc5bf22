//! Members that are put into an aggregate and taken out again.

use std::iter::successors;

use clave_ir::{Attr, Body, ConstantKind, Op, Opcode, Value, eval, key};

use crate::rules::Site;

/// How many insertions are looked through.
const DEPTH: usize = 16;

/// The member that the site's `ExtractValue` finds.
pub(super) fn extract(site: &mut Site<'_>) -> Option<Value> {
    let body: &Body = site.editor;
    let wanted = path(body, site.op);
    let mut whole = body.operands(site.op)[0];
    for insertion in insertions(body, whole) {
        let written = path(body, insertion);
        if written.iter().zip(wanted).all(|(first, second)| first == second) {
            return (written.len() == wanted.len()).then(|| body.operands(insertion)[1]);
        }
        whole = body.operands(insertion)[0];
    }
    let member = eval(
        body.operator(site.op),
        &[body.as_constant(whole)?],
        site.ty,
        site.environment.layout(),
    )?;
    Some(site.editor.constant(member))
}

/// The aggregate that a chain of insertions, which ends in `op`, copies member by member.
pub(super) fn reassemble(body: &Body, op: Op) -> Option<Value> {
    let &[rest, member] = body.operands(op) else { return None };
    if body.as_constant(member).is_some_and(|constant| constant.kind == ConstantKind::Poison) {
        return Some(rest);
    }
    let source_of = |insertion| {
        let extraction = body.defining_op(body.operands(insertion)[1])?;
        let copies = body.opcode(extraction) == Opcode::ExtractValue
            && path(body, extraction) == path(body, insertion);
        copies.then(|| body.operands(extraction)[0])
    };
    let source = source_of(op).filter(|&source| body.type_of(source) == body.type_of(rest))?;
    let mut missing =
        (1u64 << body.type_of(source).member_count().filter(|&count| count <= DEPTH as u64)?) - 1;
    for insertion in insertions(body, body.result(op))
        .take_while(|&insertion| source_of(insertion) == Some(source))
    {
        if let [index] = path(body, insertion) {
            missing &= !(1 << index.as_int()?);
        }
        if missing == 0 || body.operands(insertion)[0] == source {
            return Some(source);
        }
    }
    None
}

/// The insertions that lead to `whole`, from the last.
fn insertions(body: &Body, whole: Value) -> impl Iterator<Item = Op> {
    let insertion =
        |value| body.defining_op(value).filter(|&op| body.opcode(op) == Opcode::InsertValue);
    successors(insertion(whole), move |&op| insertion(body.operands(op)[0])).take(DEPTH)
}

fn path(body: &Body, op: Op) -> &'static [Attr] {
    body.operator(op).attributes.get(key::INDICES).map_or(&[], Attr::items)
}
