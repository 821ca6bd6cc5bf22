//! The properties of accesses, calls and branches that are attachments in LLVM IR.
//!
//! Each is a hint or a promise, so one that cannot be read is left out.

use clave_ir::{Attr, AttrKind, Name, Type, key, name, node};

use super::{Record, Term};
use crate::attributes::{int, ints};

struct Annotation {
    property: &'static str,
    key: &'static str,
    translate: fn(Attr) -> Option<Attr>,
}

const fn row(
    property: &'static str,
    key: &'static str,
    translate: fn(Attr) -> Option<Attr>,
) -> Annotation {
    Annotation { property, key, translate }
}

static ANNOTATIONS: &[Annotation] = &[
    row("access_groups", "!llvm.access.group", access_groups),
    row("alias_scopes", "!alias.scope", scopes),
    row("branch_weights", "!prof", weights),
    row("dereferenceable", "!dereferenceable_or_null", dereferenceable),
    row("invariant", "!invariant.load", |_| Some(Attr::list(&[]))),
    row("invariantGroup", "!invariant.group", |_| Some(Attr::list(&[]))),
    row("loop_annotation", "!llvm.loop", loop_annotation),
    row("noalias_scopes", "!noalias", scopes),
    row("nontemporal", "!nontemporal", |_| Some(Attr::list(&[int(Type::I32, 1)]))),
    row("tbaa", "!tbaa", |list| clave_ir::recent!(Attr => Option<Attr>, list, access_tag)),
];

fn annotation(property: Name) -> Option<&'static Annotation> {
    ANNOTATIONS.iter().find(|row| row.property.as_bytes() == property.bytes())
}

/// The key and the content of the attachment that a property of the `llvm` dialect stands for.
pub fn attachment(property: Name, value: Attr) -> Option<(Name, Attr)> {
    let row = annotation(property)?;
    let content = (row.translate)(value)?;
    if row.property == "dereferenceable" && !Record::of(value)?.is_set("mayBeNull") {
        return Some((name!("!dereferenceable"), content));
    }
    Some((Name::new(row.key), content))
}

pub(crate) fn is_attachment(property: Name) -> bool {
    annotation(property).is_some()
}

/// Whether a property speaks of one execution of its function, and so would be wrong between two
/// inlined copies.
pub(crate) fn holds_per_call(property: Name) -> bool {
    matches!(property.bytes(), b"access_groups" | b"alias_scopes" | b"noalias_scopes")
}

fn weights(value: Attr) -> Option<Attr> {
    let mut items = vec![Attr::string("branch_weights")];
    items.extend(ints(value).into_iter().map(|weight| int(Type::I32, weight)));
    Some(Attr::list(&items))
}

fn dereferenceable(value: Attr) -> Option<Attr> {
    Some(Attr::list(&[int(Type::I64, Record::of(value)?.get("bytes")?.number()?)]))
}

fn access_group(group: &Record) -> Option<Attr> {
    Some(node::distinct(group.get("id")?.identity()?, Attr::list(&[])))
}

fn access_groups(list: Attr) -> Option<Attr> {
    let groups = list.items().iter().map(|&group| access_group(&Record::of(group)?));
    match groups.collect::<Option<Vec<Attr>>>()?[..] {
        [] => None,
        [only] => Some(only),
        ref several => Some(Attr::list(several)),
    }
}

fn scopes(list: Attr) -> Option<Attr> {
    let scopes = list.items().iter().map(|&item| scope_or_domain(&Record::of(item)?, true));
    let scopes: Vec<Attr> = scopes.collect::<Option<_>>()?;
    (!scopes.is_empty()).then(|| Attr::list(&scopes))
}

/// A node that starts with its name, or else with itself.
fn scope_or_domain(record: &Record, is_scope: bool) -> Option<Attr> {
    let identity = record.get("id")?.identity()?;
    let is_named = matches!(identity.kind(), AttrKind::String(_));
    let mut operands = vec![if is_named { identity } else { node::sibling(0) }];
    if is_scope {
        operands.push(scope_or_domain(&record.get("domain")?.record()?, false)?);
    }
    let description = record.get("description").and_then(Term::text);
    operands.extend(description.map(|text| Attr::string(text.bytes())));
    let tuple = Attr::list(&operands);
    Some(if is_named { tuple } else { node::cycle(&[node::distinct(identity, tuple)]) })
}

/// LLVM has one tag for an access, so several say nothing.
fn access_tag(list: Attr) -> Option<Attr> {
    let &[tag] = list.items() else { return None };
    let tag = Record::of(tag)?;
    let mut operands = vec![
        type_descriptor(tag.get("base_type")?)?,
        type_descriptor(tag.get("access_type")?)?,
        int(Type::I64, tag.get("offset")?.number()?),
    ];
    if tag.is_set("constant") {
        operands.push(int(Type::I64, 1));
    }
    Some(Attr::list(&operands))
}

fn type_descriptor(term: &Term) -> Option<Attr> {
    match *term {
        // Structures share their members' descriptors.
        Term::Mention(attr) => {
            clave_ir::recent!(Attr => Option<Attr>, attr, |attr| describe(&Record::of(attr)?))
        }
        _ => describe(&term.record()?),
    }
}

fn describe(descriptor: &Record) -> Option<Attr> {
    let mut operands = vec![Attr::string(descriptor.get("id")?.text()?.bytes())];
    for member in descriptor.get("members").map_or(&[][..], Term::items) {
        let member = member.record()?;
        operands.push(type_descriptor(member.at(0)?)?);
        operands.push(int(Type::I64, member.at(1)?.number()?));
    }
    Some(Attr::list(&operands))
}

/// How the value of a loop's hint is written.
#[derive(Clone, Copy)]
enum Hint {
    /// The name alone, if the field is true.
    Flag,
    /// The name alone if the field is true, and this other name if it is false.
    Either(&'static str),
    Truth,
    /// The opposite of the field.
    Enabled,
    Count,
    /// The hints for a loop that a transformation makes.
    Followup,
}

/// The part of an annotation, the field in it, and LLVM's name after `llvm.loop.`.
#[rustfmt::skip]
static HINTS: &[(&str, &str, &str, Hint)] = &[
    ("", "disableNonforced", "disable_nonforced", Hint::Flag),
    ("", "mustProgress", "mustprogress", Hint::Flag),
    ("", "isVectorized", "isvectorized", Hint::Count),
    ("vectorize", "disable", "vectorize.enable", Hint::Enabled),
    ("vectorize", "predicateEnable", "vectorize.predicate.enable", Hint::Truth),
    ("vectorize", "scalableEnable", "vectorize.scalable.enable", Hint::Truth),
    ("vectorize", "width", "vectorize.width", Hint::Count),
    ("vectorize", "followupVectorized", "vectorize.followup_vectorized", Hint::Followup),
    ("vectorize", "followupEpilogue", "vectorize.followup_epilogue", Hint::Followup),
    ("vectorize", "followupAll", "vectorize.followup_all", Hint::Followup),
    ("interleave", "count", "interleave.count", Hint::Count),
    ("unroll", "disable", "unroll.disable", Hint::Either("unroll.enable")),
    ("unroll", "count", "unroll.count", Hint::Count),
    ("unroll", "runtimeDisable", "unroll.runtime.disable", Hint::Flag),
    ("unroll", "full", "unroll.full", Hint::Flag),
    ("unroll", "followupUnrolled", "unroll.followup_unrolled", Hint::Followup),
    ("unroll", "followupRemainder", "unroll.followup_remainder", Hint::Followup),
    ("unroll", "followupAll", "unroll.followup_all", Hint::Followup),
    ("unrollAndJam", "disable", "unroll_and_jam.disable", Hint::Either("unroll_and_jam.enable")),
    ("unrollAndJam", "count", "unroll_and_jam.count", Hint::Count),
    ("unrollAndJam", "followupOuter", "unroll_and_jam.followup_outer", Hint::Followup),
    ("unrollAndJam", "followupInner", "unroll_and_jam.followup_inner", Hint::Followup),
    ("unrollAndJam", "followupRemainderOuter", "unroll_and_jam.followup_remainder_outer", Hint::Followup),
    ("unrollAndJam", "followupRemainderInner", "unroll_and_jam.followup_remainder_inner", Hint::Followup),
    ("unrollAndJam", "followupAll", "unroll_and_jam.followup_all", Hint::Followup),
    ("licm", "versioningDisable", "licm_versioning.disable", Hint::Flag),
    ("distribute", "disable", "distribute.enable", Hint::Enabled),
    ("distribute", "followupCoincident", "distribute.followup_coincident", Hint::Followup),
    ("distribute", "followupSequential", "distribute.followup_sequential", Hint::Followup),
    ("distribute", "followupFallback", "distribute.followup_fallback", Hint::Followup),
    ("distribute", "followupAll", "distribute.followup_all", Hint::Followup),
    ("pipeline", "disable", "pipeline.disable", Hint::Truth),
    ("pipeline", "initiationinterval", "pipeline.initiationinterval", Hint::Count),
    ("peeled", "count", "peeled.count", Hint::Count),
    ("unswitch", "partialDisable", "unswitch.partial.disable", Hint::Flag),
];

/// Followups of followups are read this deep.
const DEEPEST_FOLLOWUP: usize = 3;

fn loop_annotation(value: Attr) -> Option<Attr> {
    let hints = loop_hints(&Record::of(value)?, 0);
    Some(Attr::new(AttrKind::Tagged(key::LOOP, &hints)))
}

fn loop_hints(annotation: &Record, depth: usize) -> Vec<Attr> {
    let mut hints = Vec::new();
    for rows in HINTS.chunk_by(|left, right| left.0 == right.0) {
        let part = match rows[0].0 {
            "" => Some(annotation.clone()),
            name => annotation.get(name).and_then(Term::record),
        };
        let Some(part) = part else { continue };
        for &(_, field, name, form) in rows {
            hints.extend(part.get(field).and_then(|value| hint(name, form, value, depth)));
        }
    }
    if annotation.get("licm").and_then(Term::record).is_some_and(|licm| licm.is_set("disable")) {
        hints.push(Attr::list(&[Attr::string("llvm.licm.disable")]));
    }
    let mut accesses = vec![Attr::string("llvm.loop.parallel_accesses")];
    accesses
        .extend(annotation.all("parallelAccesses").filter_map(|it| access_group(&it.record()?)));
    if accesses.len() > 1 {
        hints.push(Attr::list(&accesses));
    }
    hints
}

fn hint(mut name: &str, form: Hint, value: &Term, depth: usize) -> Option<Attr> {
    let is_true = value.number() != Some(0);
    let mut operands = match form {
        Hint::Flag if !is_true => return None,
        Hint::Either(other) if !is_true => {
            name = other;
            Vec::new()
        }
        Hint::Flag | Hint::Either(_) => Vec::new(),
        Hint::Truth => vec![int(Type::I1, is_true.into())],
        Hint::Enabled => vec![int(Type::I1, (!is_true).into())],
        Hint::Count => vec![int(Type::I32, value.number()?)],
        Hint::Followup if depth == DEEPEST_FOLLOWUP => return None,
        Hint::Followup => loop_hints(&value.record()?, depth + 1),
    };
    operands.insert(0, Attr::string(format!("llvm.loop.{name}")));
    Some(Attr::list(&operands))
}
