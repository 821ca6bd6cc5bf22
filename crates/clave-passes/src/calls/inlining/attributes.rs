//! Which function attributes forbid inlining, and which the caller takes over.

use clave_ir::{Attr, Attributes, Editor, Operator, key, name};

use super::features;

/// Whether code that was written for `callee` may be compiled as part of `caller`. Where inlining
/// `is_mandatory`, the code takes on the caller's instrumentation and modes, as its author expects.
pub(super) fn are_compatible(caller: Attributes, callee: Attributes, is_mandatory: bool) -> bool {
    let personalities = caller.get(key::PERSONALITY).zip(callee.get(key::PERSONALITY));
    let collector = callee.get(key::GARBAGE_COLLECTOR);
    if personalities.is_some_and(|pair| pair.0 != pair.1)
        || collector.is_some() && collector != caller.get(key::GARBAGE_COLLECTOR)
    {
        return false;
    }
    let caller = caller.of_function();
    let callee = callee.of_function();
    if caller == callee {
        return true;
    }
    if caller.has(name!("naked")) || !features::are_provided(caller, callee) {
        return false;
    }
    let agrees = |own: Attributes, other: Attributes, matters: fn(&[u8]) -> bool| {
        own.entries()
            .iter()
            .all(|&(word, value)| !matters(word.bytes()) || other.get(word) == Some(value))
    };
    if is_mandatory {
        return agrees(callee, caller, |word| {
            word == b"strictfp" || word.starts_with(b"\"use-soft-float")
        });
    }
    agrees(caller, callee, must_match)
        && agrees(callee, caller, |word| must_match(word) || restricts(word))
}

fn must_match(word: &[u8]) -> bool {
    let families: [&[u8]; 6] = [
        b"sanitize_",
        b"\"denormal-fp-math",
        b"\"sign-return-address",
        b"\"aarch64_",
        b"\"use-soft-float",
        b"\"branch-protection",
    ];
    matches!(word, b"strictfp" | b"safestack" | b"shadowcallstack" | b"noprofile")
        || families.iter().any(|family| word.starts_with(family))
}

/// Whether an attribute forbids assumptions, so that it must stay with the code.
fn restricts(word: &[u8]) -> bool {
    word.starts_with(b"\"no-builtin") || word == b"null_pointer_is_valid"
}

/// Makes the caller's attributes right for the code of a callee with these.
pub(super) fn merge(editor: &mut Editor, callee: Attributes) {
    let root = *editor.operator(editor.root());
    let mut attributes = root.attributes;
    if let Some(personality) = callee.get(key::PERSONALITY) {
        attributes = attributes.with(key::PERSONALITY, personality);
    }
    let merged = merge_function_attributes(attributes.of_function(), callee.of_function());
    if merged != attributes.of_function() {
        attributes = attributes.with(key::FUNCTION_ATTRIBUTES, merged);
    }
    editor.set_operator(editor.root(), Operator { attributes, ..root });
}

fn merge_function_attributes(caller: Attributes, callee: Attributes) -> Attributes {
    let width = name!("\"min-legal-vector-width");
    let mut merged = caller.filter(|word, value| match word.bytes() {
        b"mustprogress" | b"\"less-precise-fpmad" => callee.get(word) == Some(value),
        text if text.ends_with(b"-fp-math") && !must_match(text) => callee.get(word) == Some(value),
        _ => word != width || callee.has(width),
    });
    let number =
        |attributes: Attributes| attributes.get(width)?.as_name()?.text().parse::<u32>().ok();
    let protectors = [name!("ssp"), name!("sspstrong"), name!("sspreq")];
    let strength =
        |attributes: Attributes| protectors.iter().rposition(|&word| attributes.has(word));
    if let Some(strongest) = strength(callee)
        && strength(caller).is_some_and(|own| own < strongest)
    {
        merged = merged
            .filter(|word, _| !protectors.contains(&word))
            .with(protectors[strongest], Attr::UNIT);
    }
    for &(word, value) in callee.entries() {
        let is_taken = match word.bytes() {
            b"noimplicitfloat" | b"speculative_load_hardening" | b"\"no-jump-tables" => true,
            b"\"probe-stack" | b"\"stack-probe-size" => !merged.has(word),
            text if restricts(text) => true,
            _ => word == width && number(merged).is_some_and(|own| Some(own) < number(callee)),
        };
        if is_taken {
            merged = merged.with(word, value);
        }
    }
    merged
}
