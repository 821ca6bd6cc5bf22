//! Writes what a function's body shows into its attributes, for the tools that read the output.
//!
//! Callers do not need it: they get the same facts from the [summary](crate::analysis::Summary).
//! MLIR's functions have no such attributes, and are left alone.

use clave_ir::{Attr, Attributes, Editor, Effects, Operator, key, name};

use crate::Environment;
use crate::analysis::{Behavior, Facts, Inference, MemoryEffects};

/// Runs the pass.
pub fn function_attrs(editor: &mut Editor, environment: &dyn Environment) {
    if !environment.writes_llvm() {
        return;
    }
    let Some(inference) = Inference::of(editor, environment) else { return };
    let root = *editor.operator(editor.root());
    let declared = Behavior::of_attributes(root.attributes);
    let known = declared.and(inference.behavior);
    let mut attributes = root.attributes;
    let function = function_attributes(attributes, &declared, &known);
    if function != attributes.of_function() {
        attributes = attributes.with(key::FUNCTION_ATTRIBUTES, function);
    }
    let indices = 0..root.subject.parameters().len();
    let parameters: Vec<Attributes> = indices
        .map(|index| parameter_attributes(attributes.of_argument(index), index, &inference))
        .collect();
    if parameters.iter().enumerate().any(|(index, &new)| new != attributes.of_argument(index)) {
        let list: Vec<Attr> = parameters.into_iter().map(Attr::from).collect();
        attributes = attributes.with(key::ARGUMENT_ATTRIBUTES, Attr::list(&list));
    }
    editor.set_operator(editor.root(), Operator { attributes, ..root });
}

fn function_attributes(all: Attributes, declared: &Behavior, known: &Behavior) -> Attributes {
    let mut attributes = all.of_function();
    let words = [
        (Facts::NO_RETURN, name!("noreturn")),
        (Facts::NO_UNWIND, name!("nounwind")),
        (Facts::WILL_RETURN, name!("willreturn")),
    ];
    for (_, word) in
        words.into_iter().filter(|entry| (known.facts - declared.facts).contains(entry.0))
    {
        attributes = attributes.with(word, Attr::UNIT);
    }
    // LLVM refuses a `writable` parameter of a function that writes through none.
    let parameters = all.get(key::ARGUMENT_ATTRIBUTES).map_or(&[][..], Attr::items);
    let mut memory = known.memory;
    if parameters.iter().any(|parameter| parameter.entries().has(name!("writable"))) {
        memory.arguments |= Effects::WRITE;
    }
    // `clang -O0` drops a call that writes nothing, even if it never returns.
    if known.facts.contains(Facts::NO_RETURN) && !memory.any().contains(Effects::WRITE) {
        memory.inaccessible = MemoryEffects::READ_WRITE;
    }
    if declared.memory == MemoryEffects::ANY && memory != MemoryEffects::ANY {
        attributes = attributes.with(name!("memory"), Attr::text(memory.to_string()));
    }
    attributes
}

fn parameter_attributes(
    mut attributes: Attributes,
    index: usize,
    inference: &Inference,
) -> Attributes {
    let behavior = &inference.behavior;
    let special =
        [name!("inalloca"), name!("preallocated"), name!("swifterror"), name!("returned")];
    if special.into_iter().any(|word| attributes.has(word)) {
        return attributes;
    }
    if !behavior.captures(index) && !attributes.has(name!("captures")) {
        let captured =
            if inference.null_tested.contains(index) { "address_is_null" } else { "none" };
        attributes = attributes.with(name!("captures"), Attr::text(captured));
    }
    let access = match (behavior.unread.contains(index), behavior.unwritten.contains(index)) {
        (true, true) => name!("readnone"),
        (true, false) => name!("writeonly"),
        (false, true) => name!("readonly"),
        (false, false) => return attributes,
    };
    let said = [
        name!("readnone"),
        name!("writeonly"),
        name!("readonly"),
        name!("writable"),
        name!("initializes"),
    ];
    if said.into_iter().any(|word| attributes.has(word)) {
        attributes
    } else {
        attributes.with(access, Attr::UNIT)
    }
}
