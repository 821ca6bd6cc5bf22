//! The operations that are calls in LLVM IR, and are more than an intrinsic's name.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{Attr, AttrKind, Attributes, Constant, ConstantKind, Flags, Op, Type, key, name};
use clave_mlir::attributes::ints;

use super::intrinsics::become_call;
use crate::query::{Outcome, Query};

pub(super) fn call_intrinsic(emitter: &mut Emitter<'_>) -> Outcome {
    let name = emitter.required("intrin")?.as_name().ok_or("it names no intrinsic")?.text();
    let name = name.strip_prefix("llvm.").ok_or("the name of an intrinsic starts with `llvm.`")?;
    let (arguments, bundled) = split_bundles(emitter)?;
    let bundles = bundles(emitter);
    // LLVM completes the name of an overloaded intrinsic from its signature.
    let call = become_call(emitter, name, &[], &arguments);
    add_bundles(emitter, call, bundles, &bundled);
    Ok(())
}

pub(super) fn assume(emitter: &mut Emitter<'_>) -> Outcome {
    let (arguments, bundled) = split_bundles(emitter)?;
    let bundles = bundles(emitter);
    let call = become_call(emitter, "assume", &[], &arguments);
    add_bundles(emitter, call, bundles, &bundled);
    Ok(())
}

/// The arguments, and the operands of the bundles.
fn split_bundles(emitter: &Emitter<'_>) -> Outcome<(Parts, Parts)> {
    let inputs = emitter.inputs();
    let bundled = bundles(emitter).into_iter().flat_map(ints).map(usize::try_from);
    let mut arguments = inputs.len();
    for count in bundled {
        let rest = count.ok().and_then(|count| arguments.checked_sub(count));
        arguments = rest.ok_or("its bundles do not fit its operands")?;
    }
    Ok((inputs[..arguments].into(), inputs[arguments..].into()))
}

/// The items of [`key::BUNDLES`].
fn bundles(emitter: &Emitter<'_>) -> Vec<Attr> {
    let tags = emitter.property("op_bundle_tags").map_or(&[][..], Attr::items);
    let sizes = emitter.property("op_bundle_sizes").map(ints).unwrap_or_default();
    let bundle = |(tag, size)| Attr::new(AttrKind::Tagged(tag, &[Attr::int(size)]));
    tags.iter().filter_map(|tag| tag.as_name()).zip(sizes).map(bundle).collect()
}

fn add_bundles(emitter: &mut Emitter<'_>, call: Op, bundles: Vec<Attr>, bundled: &Parts) {
    if bundles.is_empty() {
        return;
    }
    let operator = emitter.operator(call).with_flags(Flags::BUNDLES);
    let operands = [emitter.operands(call), bundled].concat();
    emitter.set_operator(call, operator.with_attribute(key::BUNDLES, Attr::list(&bundles)));
    emitter.set_operands(call, &operands);
}

pub(super) fn declare_scope(emitter: &mut Emitter<'_>) -> Outcome {
    let scopes = Attr::list(&[emitter.required("scope")?]);
    let (_, scopes) =
        clave_mlir::attachment(name!("alias_scopes"), scopes).ok_or("its scope is malformed")?;
    let scopes =
        emitter.constant(Constant { ty: Type::METADATA, kind: ConstantKind::Other(scopes) });
    become_call(emitter, "experimental.noalias.scope.decl", &[], &[scopes]);
    Ok(())
}

pub(super) fn inline_assembly(emitter: &mut Emitter<'_>) -> Outcome {
    let mut parts = vec![emitter.required("asm_string")?, emitter.required("constraints")?];
    for (property, word) in [
        ("has_side_effects", "sideeffect"),
        ("is_align_stack", "alignstack"),
        ("asm_dialect", "inteldialect"),
    ] {
        if emitter.property(property).is_some_and(|value| value.as_int() != Some(0)) {
            parts.push(Attr::text(word));
        }
    }
    let assembly = ConstantKind::Other(Attr::new(AttrKind::Tagged(name!("asm"), &parts)));
    let assembly = emitter.constant(Constant { ty: Type::PTR, kind: assembly });
    // An operand in memory says what it points to.
    let mut lists = Vec::new();
    for operand in emitter.property("operand_attrs").map_or(&[][..], Attr::items) {
        let entries = operand.entries();
        let ty = entries.get(name!("elementtype")).or(entries.get(name!("llvm.elementtype")));
        lists.push(Attributes::new(ty.map(|ty| (name!("elementtype"), ty)).as_slice()).into());
    }
    let call = become_call(emitter, "", &[], &emitter.inputs());
    emitter.set_operand(call, 0, assembly);
    if !lists.is_empty() {
        let operator =
            emitter.operator(call).with_attribute(key::ARGUMENT_ATTRIBUTES, Attr::list(&lists));
        emitter.set_operator(call, operator);
    }
    Ok(())
}
