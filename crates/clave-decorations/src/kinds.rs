//! The table of kinds.

use clave_ir::{Attr, AttrKind, Constant, Dialect, Operator, Type, key, name};

use crate::kind::{Host, Kind, Operand, count, string};

/// The `deco` dialect.
pub static DIALECT: Dialect = Dialect {
    name: "deco",
    ops: &[
        &NAME_HINT,
        &TARGET,
        &TARGET_INTRINSIC,
        &EXPORT,
        &NO_SIDE_EFFECTS,
        &INLINE,
        &NO_INLINE,
        &LOOP,
        &KEEP,
    ],
    interfaces: &[&clave_ir::extension::Naming(crate::hints::apply_name_hints)],
};

pub(crate) static NAME_HINT: Kind =
    Kind { operands: &[Operand::String], ..Kind::named("deco.name_hint", Host::Value) };

pub(crate) static TARGET: Kind =
    Kind { operands: &[Operand::String], ..Kind::named("deco.target", Host::Symbol) };

pub(crate) static TARGET_INTRINSIC: Kind = Kind {
    operands: &[Operand::String, Operand::String],
    ..Kind::named("deco.target_intrinsic", Host::Function)
};

static EXPORT: Kind = Kind {
    effect: |host, _| Operator { attributes: host.attributes.without(key::LINKAGE), ..host },
    ..Kind::named("deco.export", Host::Symbol)
};

static NO_SIDE_EFFECTS: Kind = Kind {
    effect: |host, _| {
        promising(
            host,
            &[("memory", Attr::text("read")), ("nounwind", Attr::UNIT), ("willreturn", Attr::UNIT)],
        )
    },
    ..Kind::named("deco.no_side_effects", Host::Function)
};

static INLINE: Kind = Kind {
    excludes: "deco.no_inline",
    effect: |host, _| promising(host, &[("alwaysinline", Attr::UNIT)]),
    ..Kind::named("deco.inline", Host::Function)
};

static NO_INLINE: Kind = Kind {
    effect: |host, _| promising(host, &[("noinline", Attr::UNIT)]),
    ..Kind::named("deco.no_inline", Host::Function)
};

static LOOP: Kind = Kind {
    operands: &[Operand::Word(&["unroll", "vectorize", "interleave"]), Operand::Count],
    effect: with_loop_hint,
    ..Kind::named("deco.loop", Host::Loop)
};

static KEEP: Kind = Kind {
    operands: &[Operand::Function],
    effect: |host, functions| {
        let kept =
            functions.iter().filter_map(|function| function.as_symbol()).map(Constant::symbol);
        kept.fold(host, |host, function| {
            with_metadata(host, name!("!clave.keep"), (&function).into())
        })
    },
    ..Kind::named("deco.keep", Host::Anything)
};

fn promising(function: Operator, promises: &[(&str, Attr)]) -> Operator {
    let add = |attributes: clave_ir::Attributes, &(word, value): &(&str, Attr)| {
        attributes.with(clave_ir::Name::new(word), value)
    };
    function.with_attribute(
        key::FUNCTION_ATTRIBUTES,
        promises.iter().fold(function.attributes.of_function(), add),
    )
}

fn with_loop_hint(host: Operator, operands: &[&Constant]) -> Operator {
    let [what, amount] = operands else { return host };
    let (Some(what), Some(amount)) = (string(what), count(amount)) else { return host };
    let counted = |hint| {
        Attr::list(&[
            Attr::string(hint),
            (&Constant::integer(Type::I32, amount.max(1).into())).into(),
        ])
    };
    let hint = match (what.bytes(), amount) {
        (b"unroll", 0) => Attr::list(&[Attr::string("llvm.loop.unroll.full")]),
        (b"unroll", 1) => Attr::list(&[Attr::string("llvm.loop.unroll.disable")]),
        (b"unroll", _) => counted("llvm.loop.unroll.count"),
        (b"vectorize", _) => counted("llvm.loop.vectorize.width"),
        _ => counted("llvm.loop.interleave.count"),
    };
    with_metadata(host, key::LOOP, hint)
}

/// Adds `item` to a metadata tuple. The tuple is sorted, since the order of decorations means
/// nothing.
fn with_metadata(host: Operator, key: clave_ir::Name, item: Attr) -> Operator {
    let mut items = [host.attributes.get(key).map_or(&[][..], Attr::items), &[item]].concat();
    items.sort_by_cached_key(|item| format!("{item:?}"));
    items.dedup();
    host.with_attribute(
        key,
        Attr::new(if key == key::LOOP {
            AttrKind::Tagged(key, &items)
        } else {
            AttrKind::List(&items)
        }),
    )
}
