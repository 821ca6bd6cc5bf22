//! The rules for attached metadata: what it may stand on, and, where it is held by content, what it
//! must hold.

use clave_ir::verify::{Check, counted};
use clave_ir::{Attr, AttrKind, Constant, ConstantKind, Int, Opcode, Traits, Type};

use super::subject::{Subject, ensure, spelling, text};
use super::tbaa;
use super::types::holds_floats;

const CODE: &str = "clave::metadata";

pub(super) fn check(subject: Subject<'_>) -> Check {
    for &(name, value) in subject
        .operator()
        .attributes
        .entries()
        .iter()
        .filter(|entry| clave_ir::key::is_metadata(entry.0))
    {
        let kind = spelling(name);
        let is_item = subject.op == subject.body.root();
        if !is_item && let Some(places) = misplaced(subject, kind) {
            return Err(
                subject.complain(CODE, format_args!("cannot have `{kind}`, which is for {places}"))
            );
        }
        let AttrKind::List(items) = value.kind() else { continue };
        let fault = match kind {
            _ if is_item => item_fault(subject, kind, items),
            "!tbaa" => tbaa::fault(value),
            _ => content_fault(subject, kind, items),
        };
        if let Some(wanted) = fault {
            return Err(subject.complain(
                CODE,
                format_args!("has faulty `{kind}` metadata, which needs {wanted}"),
            ));
        }
        if kind == "!prof" && !is_item {
            check_weights(subject, items)?;
        }
    }
    Ok(())
}

/// What `kind` is for, if the subject is not among that.
fn misplaced(subject: Subject<'_>, kind: &str) -> Option<&'static str> {
    let opcode = subject.operator().opcode;
    let output = subject.output();
    // An intrinsic that has an opcode was written as a call.
    let is_call = opcode.is(Traits::CALL) || opcode.info().llvm.starts_with("llvm.");
    let is_access = matches!(
        opcode,
        Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CompareExchange
    );
    let (fits, places) = match kind {
        "!range" => (opcode == Opcode::Load || is_call, "loads and calls"),
        "!nonnull" | "!align" => {
            (opcode == Opcode::Load && output.is_pointer(), "loads of a pointer")
        }
        "!dereferenceable" | "!dereferenceable_or_null" => (
            matches!(opcode, Opcode::Load | Opcode::IntToPointer) && output.is_pointer(),
            "a pointer from `load` or `inttoptr`",
        ),
        "!nofree" => (opcode == Opcode::IntToPointer, "`inttoptr`"),
        "!invariant.group" => (matches!(opcode, Opcode::Load | Opcode::Store), "loads and stores"),
        "!captures" => (opcode == Opcode::Store, "stores"),
        "!fpmath" => (holds_floats(output), "floating-point results"),
        "!tbaa" => (is_access || is_call || opcode == Opcode::VaArg, "accesses to memory"),
        "!noalias.addrspace" => (is_access || is_call, "accesses to memory"),
        "!mmra" => {
            (is_access || is_call || opcode == Opcode::Fence, "accesses to memory and fences")
        }
        "!memprof" | "!callsite" | "!callee_type" | "!alloc_token" => (is_call, "calls"),
        _ => return None,
    };
    (!fits).then_some(places)
}

pub(super) fn int(attr: Attr) -> Option<&'static Int> {
    attr.as_constant()?.as_int()
}

pub(super) fn is_string(attr: &Attr) -> bool {
    matches!(attr.kind(), AttrKind::String(_))
}

pub(super) fn is_list(attr: &Attr) -> bool {
    matches!(attr.kind(), AttrKind::List(_))
}

fn unless(holds: bool, wanted: &'static str) -> Option<&'static str> {
    (!holds).then_some(wanted)
}

/// What the metadata of an instruction needs and lacks.
fn content_fault(subject: Subject<'_>, kind: &str, items: &[Attr]) -> Option<&'static str> {
    let size = match items {
        &[size] => int(size).filter(|size| size.width() == 64).and_then(Int::to_u64),
        _ => None,
    };
    let is_stack =
        |items: &[Attr]| !items.is_empty() && items.iter().all(|&item| int(item).is_some());
    let all_strings = |items: &[Attr]| !items.is_empty() && items.iter().all(is_string);
    match kind {
        "!range" => ranges_fault(items, subject.output().scalar(), false),
        "!noalias.addrspace" => ranges_fault(items, Type::I32, false),
        "!nonnull" | "!nofree" => unless(items.is_empty(), "to be empty"),
        "!align" => unless(
            size.is_some_and(|size| size.is_power_of_two() && size <= 1 << 32),
            "one `i64` that is a power of two up to 2^32",
        ),
        "!dereferenceable" | "!dereferenceable_or_null" => unless(size.is_some(), "one `i64`"),
        "!fpmath" => unless(
            matches!(items, [error] if error.as_constant().is_some_and(is_positive_float)),
            "one positive `float`",
        ),
        "!annotation" => unless(
            !items.is_empty()
                && items.iter().all(|item| is_string(item) || all_strings(item.items())),
            "strings, or lists of them",
        ),
        "!callsite" => unless(is_stack(items), "a call stack of integers"),
        "!memprof" => {
            let is_block = |block: &Attr| matches!(block.items(), [stack, hint, ..] if is_stack(stack.items()) && is_string(hint));
            unless(
                !items.is_empty() && items.iter().all(is_block),
                "lists of a call stack and a string",
            )
        }
        "!mmra" => {
            let is_tag = |items: &[Attr]| items.len() == 2 && all_strings(items);
            unless(
                is_tag(items) || items.iter().all(|item| is_tag(item.items())),
                "pairs of strings",
            )
        }
        "!captures" => {
            let is_part = |&item: &Attr| {
                matches!(
                    text(item),
                    "address" | "address_is_null" | "provenance" | "read_provenance"
                )
            };
            unless(
                !items.is_empty() && items.iter().all(is_part),
                "the parts of a pointer that are captured",
            )
        }
        // An access group is distinct, so no list of them is held by content.
        "!llvm.access.group" => unless(items.is_empty(), "distinct, empty nodes"),
        "!alias.scope" | "!noalias" => {
            let is_domain =
                |domain: &Attr| domain.items().len() <= 2 && all_strings(domain.items());
            let is_scope = |scope: &Attr| match scope.items() {
                [name, domain, notes @ ..] => {
                    is_string(name)
                        && is_domain(domain)
                        && notes.len() <= 1
                        && notes.iter().all(is_string)
                }
                _ => false,
            };
            unless(items.iter().all(is_scope), "scopes, each with a name and a domain")
        }
        _ => None,
    }
}

/// What the metadata of a function or global needs and lacks.
fn item_fault(item: Subject<'_>, kind: &str, items: &[Attr]) -> Option<&'static str> {
    let is_function = item.operator().opcode == Opcode::Function;
    match kind {
        "!prof" if is_function => match items.first().map_or("", |&name| text(name)) {
            _ if item.body.entry().is_none() => Some("a function that is defined"),
            "unknown" => None,
            "function_entry_count" | "synthetic_function_entry_count" => {
                unless(items.get(1).is_some_and(|&count| int(count).is_some()), "a count")
            }
            _ => Some("`function_entry_count` and a count"),
        },
        "!kcfi_type" if is_function => unless(
            matches!(items, &[id] if int(id).is_some_and(|id| id.width() == 32)),
            "one `i32`",
        ),
        "!associated" => {
            let is_other = |target: &Constant| {
                target.ty.is_pointer()
                    && (target.as_symbol() != item.symbol || item.symbol.is_none())
            };
            unless(
                matches!(items, [target] if target.as_constant().is_some_and(is_other)),
                "one pointer to another symbol",
            )
        }
        "!absolute_symbol" => {
            let space =
                item.attribute(clave_ir::key::ADDRESS_SPACE).and_then(Attr::as_int).unwrap_or(0);
            ranges_fault(
                items,
                Type::int(item.declarations.layout().pointer_width(space as u32)),
                true,
            )
        }
        _ => None,
    }
}

fn is_positive_float(constant: &Constant) -> bool {
    let ConstantKind::Float(bits) = &constant.kind else { return false };
    let value = f32::from_bits(bits.to_u64().unwrap_or(0) as u32);
    constant.ty == Type::F32 && value > 0.0 && value.is_finite()
}

fn ranges_fault(items: &[Attr], ty: Type, may_be_full: bool) -> Option<&'static str> {
    let bounds: Option<Vec<&Int>> = items
        .iter()
        .map(|item| item.as_constant().filter(|bound| bound.ty == ty)?.as_int())
        .collect();
    let Some((ranges @ [first, ..], [])) = bounds.as_deref().map(<[_]>::as_chunks::<2>) else {
        return Some("pairs of integers of the value's type");
    };
    if ranges.iter().any(|[low, high]| low == high && !(may_be_full && low.is_ones())) {
        return Some("ranges that are neither empty nor full");
    }
    // Whether the second range starts within the first or right at its end, wrapping round.
    let reaches = |[low, high]: &[&Int; 2], [start, _]: &[&Int; 2]| {
        start.wrapping_sub(low).compare_unsigned(&high.wrapping_sub(low)).is_le()
    };
    let touch = |left, right| reaches(left, right) || reaches(right, left);
    let is_rising = ranges
        .array_windows()
        .all(|[left, right]| left[0].compare_signed(right[0]).is_lt() && !touch(left, right));
    unless(
        is_rising && (ranges.len() < 3 || !touch(first, &ranges[ranges.len() - 1])),
        "rising ranges with gaps between them",
    )
}

fn check_weights(subject: Subject<'_>, items: &[Attr]) -> Check {
    ensure!(
        subject,
        items.first().is_some_and(is_string),
        "has a `!prof` that does not start with a name"
    );
    let kind = text(items[0]);
    ensure!(subject, items.len() >= 2, "has a `!prof` with nothing after its name");
    ensure!(
        subject,
        matches!(kind, "branch_weights" | "VP" | "unknown"),
        "has a `!prof` of the unknown kind `{kind}`"
    );
    if kind != "branch_weights" {
        return Ok(());
    }
    let weights = &items[if text(items[1]) == "expected" { 2 } else { 1 }..];
    let opcode = subject.operator().opcode;
    let edges = subject.body.edges(subject.op).len();
    let expected = match opcode {
        Opcode::Invoke => weights.len().clamp(1, 2),
        Opcode::Jump
        | Opcode::Branch
        | Opcode::Switch
        | Opcode::IndirectBranch
        | Opcode::CallBranch => edges,
        Opcode::Select => 2,
        _ if opcode == Opcode::Call || opcode.info().llvm.starts_with("llvm.") => 1,
        _ => return Err(subject.complain(CODE, "cannot have branch weights")),
    };
    ensure!(
        subject,
        weights.len() == expected,
        "needs {}, but has {}",
        counted(expected, "branch weight"),
        weights.len()
    );
    ensure!(
        subject,
        weights.iter().all(|&weight| int(weight).is_some()),
        "has a branch weight that is no integer"
    );
    Ok(())
}
