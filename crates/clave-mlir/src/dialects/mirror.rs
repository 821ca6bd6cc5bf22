//! Repeats what MLIR says about functions and calls under the keys that LLVM bodies have, where the
//! passes look.

use clave_ir::{Attr, AttrKind, Attributes, Name, Type, key, name};

use crate::attributes::as_linkage;
use crate::syntax::Written;

pub(super) fn mirror(written: &mut Written, key: Name, value: Option<Attr>) {
    if let Some(value) = value {
        written.operator = written.operator.with_attribute(key, value);
    }
}

/// Mirrors a `func.func`, with the attributes that its lowering hands to LLVM.
pub(super) fn mirror_function(written: &mut Written) {
    mirror_hints(written);
    let signature =
        written.get(name!("function_type")).and_then(Attr::as_type).unwrap_or(Type::VOID);
    let only_result = if signature.results().len() == 1 { signature.results() } else { &[] };
    // What is said of a buffer, or of one among several results, has no single value to stand on in
    // LLVM IR.
    let is_one_value =
        |ty: &Type| ty.scalar().is_int() || ty.is_pointer() || ty.scalar().float_kind().is_some();
    mirror_passing(written, |side, index| {
        [signature.parameters(), only_result][side].get(index).is_some_and(is_one_value)
    });
    let linkage = written.attributes.iter().find(|entry| entry.0 == name!("llvm.linkage"));
    let linkage = linkage.and_then(|entry| as_linkage(entry.1));
    let replaceable = linkage.filter(|linkage| linkage.is_replaceable());
    mirror(written, key::LINKAGE, replaceable.map(|linkage| Attr::text(linkage.word())));
}

/// Tells the passes, in LLVM's words, what the properties of a function or call say about running
/// it.
pub(super) fn mirror_hints(written: &mut Written) {
    const HINTS: [(&[u8], &str); 7] = [
        (b"no_inline", "noinline"),
        (b"always_inline", "alwaysinline"),
        (b"inline_hint", "inlinehint"),
        (b"optimize_none", "optnone"),
        (b"no_unwind", "nounwind"),
        (b"will_return", "willreturn"),
        (b"convergent", "convergent"),
    ];
    let word = |entry: &(Name, Attr)| {
        HINTS.iter().find(|hint| hint.0 == entry.0.bytes()).map(|hint| hint.1.as_bytes())
    };
    let passed_through = written.get(name!("passthrough")).map_or(&[][..], Attr::items);
    let words = written.properties.iter().filter_map(word).chain(passed_through.iter().filter_map(
        |item| {
            item.as_name()
                .map(Name::bytes)
                .filter(|word| word.iter().all(|byte| byte.is_ascii_lowercase() || *byte == b'_'))
        },
    ));
    let mut hints: Vec<_> = words.map(|word| (Name::new(word), Attr::UNIT)).collect();
    hints.sort_by_key(|entry| entry.0.bytes());
    hints.dedup();
    if !hints.is_empty() {
        written.operator =
            written.operator.with_attribute(key::FUNCTION_ATTRIBUTES, Attributes::new(&hints));
    }
}

/// Mirrors the `llvm.` attributes of the parameters (side 0) and results (side 1) that are
/// `wanted`.
pub(super) fn mirror_passing(written: &mut Written, wanted: impl Fn(usize, usize) -> bool) {
    let lists = [
        (key::ARGUMENT_ATTRIBUTES, name!("arg_attrs")),
        (key::RESULT_ATTRIBUTES, name!("res_attrs")),
    ];
    for (side, (key, name)) in lists.into_iter().enumerate() {
        let own = |(index, dictionary): (usize, &Attr)| {
            let entries = if wanted(side, index) { dictionary.entries().entries() } else { &[] };
            Attr::from(Attributes::new(&entries.iter().filter_map(translate).collect::<Vec<_>>()))
        };
        let lists = written
            .get(name)
            .map(|list| list.items().iter().enumerate().map(own).collect::<Vec<_>>());
        mirror(written, key, lists.map(|lists| Attr::list(&lists)));
    }
}

/// LLVM's word for an attribute of a parameter, and its value without a type.
fn translate(&(name, value): &(Name, Attr)) -> Option<(Name, Attr)> {
    let value = match value.kind() {
        AttrKind::Unit | AttrKind::Type(_) => value,
        _ => Attr::int(value.as_int()?),
    };
    Some(match name.bytes().strip_prefix(b"llvm.")? {
        b"nocapture" => (name!("captures"), Attr::text("none")),
        word => (Name::new(word), value),
    })
}
