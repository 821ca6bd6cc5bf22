//! Which function attributes forbid inlining, and which the caller takes over.

use clave_ir::{Attr, Attributes, Editor, Name, Operator, key, name};

/// Whether code that was written for `callee` may be compiled as part of `caller`.
pub(super) fn are_compatible(caller: Attributes, callee: Attributes) -> bool {
    let agree =
        |key| caller.get(key).zip(callee.get(key)).is_none_or(|(caller, callee)| caller == callee);
    let collector = callee.get(key::GARBAGE_COLLECTOR);
    if !agree(key::PERSONALITY)
        || collector.is_some() && collector != caller.get(key::GARBAGE_COLLECTOR)
    {
        return false;
    }
    let caller = caller.of_function();
    let callee = callee.of_function();
    let is_shared =
        |&(word, value): &(Name, Attr), other: Attributes| other.get(word) == Some(value);
    caller == callee
        || !caller.has(name!("naked"))
            && caller
                .entries()
                .iter()
                .all(|entry| !must_match(entry.0.bytes()) || is_shared(entry, callee))
            && callee
                .entries()
                .iter()
                .all(|entry| !must_be_kept(entry.0.bytes()) || is_shared(entry, caller))
            && has_features(caller, callee)
}

/// Whether the two may be compiled for different instruction sets.
pub(super) fn differ_in_features(caller: Attributes, callee: Attributes) -> bool {
    let differs = |word| caller.of_function().get(word) != callee.of_function().get(word);
    differs(name!("\"target-features")) || differs(name!("\"target-cpu"))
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

fn must_be_kept(word: &[u8]) -> bool {
    must_match(word)
        || word.starts_with(b"\"no-builtin")
        || matches!(word, b"\"target-cpu" | b"null_pointer_is_valid")
}

/// Whether the caller has each target feature that the callee has, and turns off the same ones.
fn has_features(caller: Attributes, callee: Attributes) -> bool {
    let text = |attributes: Attributes, word| {
        attributes.get(word).and_then(Attr::as_name).map_or(&[][..], Name::bytes)
    };
    let given = text(caller, name!("\"target-features"));
    let needed = text(callee, name!("\"target-features"));
    let list = |features: &'static [u8]| {
        features.split(|&byte| byte == b',').filter(|feature| !feature.is_empty())
    };
    let is_baseline = |feature: &[u8]| {
        matches!(feature, b"+sse" | b"+sse2")
            && text(caller, name!("\"target-cpu")).starts_with(b"x86-64")
    };
    given == needed
        || list(needed)
            .all(|feature| is_baseline(feature) || list(given).any(|other| other == feature))
            && list(given).all(|feature| {
                feature.starts_with(b"+") || list(needed).any(|other| other == feature)
            })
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
            _ => word == width && number(merged).is_some_and(|own| Some(own) < number(callee)),
        };
        if is_taken {
            merged = merged.with(word, value);
        }
    }
    merged
}
