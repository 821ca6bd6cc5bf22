//! The rules for the headers of functions, globals, aliases and ifuncs.

use clave_ir::verify::Check;
use clave_ir::{
    Constant, ConstantKind, Declaration, Flags, Linkage, Opcode, Symbol, Type, TypeKind, key, name,
};

use super::subject::{Subject, ensure, intrinsic_name};
use super::types::{is_for_intrinsics, is_scalable, is_sized};
use super::{attributes, signatures};
use crate::keys;

const CODE: &str = "clave::symbol";

pub(super) fn check(item: Subject<'_>) -> Check {
    let linkage =
        Linkage::from_word(item.word(key::LINKAGE).as_bytes()).unwrap_or(Linkage::External);
    let value = item.inputs().first().and_then(|&value| item.body.as_constant(value));
    check_linkage(item, linkage, value.is_some() || item.body.entry().is_some())?;
    match (item.operator().opcode, value) {
        (Opcode::Function, _) => check_function(item),
        (Opcode::Global, _) => check_global(item, linkage, value),
        (Opcode::Alias, Some(target)) => check_alias(item, linkage, target),
        (Opcode::IndirectFunction, Some(resolver)) => check_resolver(item, resolver),
        _ => Ok(()),
    }
}

fn check_linkage(item: Subject<'_>, linkage: Linkage, is_defined: bool) -> Check {
    let opcode = item.operator().opcode;
    let word = linkage.word();
    let visibility = item.word(key::VISIBILITY);
    let storage = item.word(keys::dll_storage());
    let is_elsewhere = !is_defined || linkage == Linkage::AvailableExternally;
    match linkage {
        Linkage::External => {}
        Linkage::ExternWeak => {
            ensure!(item, !is_defined, "is defined here, so it cannot be `extern_weak`")
        }
        _ => ensure!(item, is_defined, "is `{word}`, so it must be defined here"),
    }
    let fits = match linkage {
        Linkage::Appending => {
            opcode == Opcode::Global
                && matches!(item.operator().subject.kind(), TypeKind::Array { .. })
        }
        Linkage::Common => opcode == Opcode::Global,
        Linkage::AvailableExternally => opcode != Opcode::IndirectFunction,
        _ => true,
    };
    ensure!(item, fits, "is not the kind of symbol that can be `{word}`");
    for setting in [visibility, storage] {
        ensure!(
            item,
            !linkage.is_local() || setting.is_empty(),
            "is `{word}`, so it cannot be `{setting}`"
        );
    }
    let clashes = matches!(
        (storage, visibility),
        ("dllimport", "hidden" | "protected") | ("dllexport", "hidden")
    );
    ensure!(item, !clashes, "cannot be both `{storage}` and `{visibility}`");
    if storage == "dllimport" {
        ensure!(
            item,
            item.attribute(key::DSO_LOCAL).is_none(),
            "cannot be both `dllimport` and `dso_local`"
        );
        ensure!(item, is_elsewhere, "is `dllimport`, so it cannot be defined here");
    }
    if item.attribute(key::COMDAT).is_some() {
        ensure!(item, !is_elsewhere, "is defined elsewhere, so it cannot be in a comdat");
        ensure!(item, linkage != Linkage::Common, "is `common`, so it cannot be in a comdat");
    }
    Ok(())
}

fn check_function(function: Subject<'_>) -> Check {
    let signature = function.operator().subject;
    let entry = function.body.entry();
    let intrinsic = function.symbol.and_then(intrinsic_name);
    ensure!(
        function,
        intrinsic.is_none() || entry.is_none(),
        "has the name of an intrinsic, so it cannot be defined"
    );
    for &ty in signature.parameters().iter().chain(signature.results()) {
        let is_allowed = intrinsic.is_some() || !is_for_intrinsics(ty) && ty != Type::LABEL;
        ensure!(
            function,
            is_allowed,
            "is no intrinsic, so it cannot take or give {}",
            function.quoted(ty)
        );
    }
    let has_personality = function.attribute(key::PERSONALITY).is_some();
    ensure!(
        function,
        entry.is_some() || !has_personality,
        "is only declared, so it cannot have a personality"
    );
    let is_labelled = entry.is_some_and(|entry| function.body.label(entry).is_some());
    ensure!(
        function,
        !is_labelled,
        "has the address of its entry block taken, but nothing may lead there"
    );
    check_convention(function)?;
    // LLVM gives an intrinsic that it knows its own attributes, whatever is written.
    match intrinsic.and_then(signatures::find) {
        Some(_) => Ok(()),
        None => attributes::check_function(function, intrinsic.is_some()),
    }
}

fn check_convention(function: Subject<'_>) -> Check {
    let operator = function.operator();
    let convention = function.word(key::CONVENTION);
    let signature = operator.subject;
    let count = operator.subject.parameters().len();
    let is_kernel = matches!(convention, "amdgpu_kernel" | "spir_kernel")
        || convention.starts_with("amdgpu_cs_chain");
    let is_shader = is_kernel
        || matches!(
            convention,
            "amdgpu_vs" | "amdgpu_hs" | "amdgpu_gs" | "amdgpu_ps" | "amdgpu_cs"
        );
    let is_fixed = is_shader
        || matches!(
            convention,
            "fastcc" | "coldcc" | "intel_ocl_bicc" | "ptx_kernel" | "ptx_device"
        );
    let has = |index, attribute| operator.attributes.of_argument(index).has(attribute);
    let any_has = |attribute| (0..count).any(|index| has(index, attribute));
    ensure!(
        function,
        !is_kernel || signature.results().is_empty(),
        "is `{convention}`, so it must return `void`"
    );
    ensure!(
        function,
        !is_fixed || !signature.is_variadic(),
        "is `{convention}`, so it cannot be variadic"
    );
    ensure!(
        function,
        !is_shader || !any_has(name!("sret")),
        "is `{convention}`, so it cannot have `sret`"
    );
    for attribute in [name!("byval"), name!("inalloca"), name!("preallocated")] {
        let is_barred = is_shader && convention != "spir_kernel" && any_has(attribute);
        ensure!(function, !is_barred, "is `{convention}`, so it cannot have `{attribute}`");
    }
    let lacks_frame = convention == "x86_intrcc" && count > 0 && !has(0, name!("byval"));
    ensure!(function, !lacks_frame, "is `x86_intrcc`, so its first parameter needs `byval`");
    Ok(())
}

fn check_global(global: Subject<'_>, linkage: Linkage, initializer: Option<&Constant>) -> Check {
    let ty = global.operator().subject;
    let is_opaque = matches!(ty.kind(), TypeKind::Other { .. }) && !is_sized(ty);
    let is_storable = !is_for_intrinsics(ty)
        && !is_opaque
        && !matches!(ty.kind(), TypeKind::Function { .. } | TypeKind::Label | TypeKind::Void);
    ensure!(global, is_storable, "cannot have the type {}", global.quoted(ty));
    ensure!(
        global,
        !is_scalable(ty),
        "cannot hold {}, whose size depends on the hardware",
        global.quoted(ty)
    );
    if let Some(initializer) = initializer {
        ensure!(global, is_sized(ty), "cannot hold {}, which has no size", global.quoted(ty));
        if linkage == Linkage::Common {
            ensure!(global, is_all_zero(initializer), "is `common`, so it must start as zero");
            ensure!(
                global,
                !global.operator().flags.contains(Flags::CONSTANT),
                "is `common`, so it cannot be constant"
            );
        }
    }
    let special = global.symbol.and_then(intrinsic_name).unwrap_or_default();
    let lists_functions = matches!(special, "global_ctors" | "global_dtors");
    if !lists_functions && !matches!(special, "used" | "compiler.used") {
        return Ok(());
    }
    ensure!(global, initializer.is_none() || linkage == Linkage::Appending, "must be `appending`");
    let TypeKind::Array { element, length } = ty.kind() else { return Ok(()) };
    if lists_functions {
        let fits = matches!(element.structural_kind(), TypeKind::Struct { fields: &[Type::I32, function, data], .. }
            if function.is_pointer() && data.is_pointer());
        ensure!(global, fits, "must be an array of `{{ i32, ptr, ptr }}`");
    } else {
        ensure!(global, element.is_pointer(), "must be an array of pointers");
        let names_symbol = |list: &Constant, index| {
            list.member(index).is_some_and(|member| base_symbol(&member).is_some())
        };
        let is_valid = initializer
            .is_none_or(|list| length > 0 && (0..length).all(|index| names_symbol(list, index)));
        ensure!(global, is_valid, "must list one or more functions, globals or aliases");
    }
    Ok(())
}

fn is_all_zero(constant: &Constant) -> bool {
    match &constant.kind {
        ConstantKind::Aggregate(members) => members.iter().all(is_all_zero),
        ConstantKind::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        ConstantKind::Splat(lane) => lane.is_zero(),
        _ => constant.is_zero(),
    }
}

/// The symbol that `constant` points to or into.
pub(super) fn base_symbol(constant: &Constant) -> Option<Symbol> {
    match &constant.kind {
        ConstantKind::Expression(expression) => base_symbol(expression.operands.first()?),
        _ => constant.as_symbol(),
    }
}

fn is_defined_here(declaration: &Declaration) -> bool {
    declaration.defined && declaration.linkage() != Linkage::AvailableExternally
}

fn check_alias(alias: Subject<'_>, linkage: Linkage, target: &Constant) -> Check {
    let is_address = matches!(target.kind, ConstantKind::Symbol(_) | ConstantKind::Expression(_));
    ensure!(
        alias,
        is_address && target.ty.is_pointer(),
        "must stand for a symbol, or an address computed from one"
    );
    let Some(symbol) = base_symbol(target) else { return Ok(()) };
    let Some(declaration) = alias.declarations.declaration(symbol) else { return Ok(()) };
    let is_replaceable =
        declaration.operator.opcode == Opcode::Alias && declaration.linkage().is_replaceable();
    let reason = match linkage {
        _ if alias.symbol == Some(symbol) => "which is the alias itself",
        Linkage::AvailableExternally if declaration.linkage() != linkage => {
            "which must be `available_externally` too"
        }
        Linkage::AvailableExternally => return Ok(()),
        _ if !is_defined_here(&declaration) => "which is not defined in this module",
        _ if is_replaceable => "an alias that the linker may replace",
        _ => return Ok(()),
    };
    Err(alias
        .complain(CODE, format_args!("stands for `{}`, {reason}", alias.names.symbol(symbol)))
        .at(symbol, "the target"))
}

fn check_resolver(function: Subject<'_>, resolver: &Constant) -> Check {
    let declaration =
        base_symbol(resolver).and_then(|symbol| function.declarations.declaration(symbol));
    let resolves = |declaration: Declaration| {
        let gives_pointer =
            matches!(declaration.operator.subject.results(), [ty] if ty.is_pointer());
        declaration.operator.opcode == Opcode::Alias
            || declaration.is_function() && is_defined_here(&declaration) && gives_pointer
    };
    ensure!(
        function,
        declaration.is_some_and(resolves),
        "needs a resolver that is defined here and returns a pointer"
    );
    Ok(())
}
