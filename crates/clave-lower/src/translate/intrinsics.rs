//! Turns the `llvm.intr` operations that have no opcode into calls of LLVM's intrinsics.

use clave_ir::lower::Emitter;
use clave_ir::{Attr, Attributes, Flags, Op, Type, Value, key, name};

use crate::query::{Outcome, Query};

/// How an operation differs from the call that it stands for.
struct Intrinsic {
    /// The operations, after `llvm.intr.`. One that ends in a dot stands for all that start so.
    words: &'static [&'static str],
    /// The values whose types end LLVM's name. The result counts first, if there is one.
    overloaded: &'static [usize],
    /// The properties that are arguments, each with its position.
    immediates: &'static [(&'static str, usize)],
}

const fn row(words: &'static [&'static str], overloaded: &'static [usize]) -> Intrinsic {
    Intrinsic { words, overloaded, immediates: &[] }
}

impl Intrinsic {
    const fn with(self, immediates: &'static [(&'static str, usize)]) -> Self {
        Self { immediates, ..self }
    }

    fn covers(&self, word: &str) -> bool {
        let is_family = |known: &str| known.ends_with('.') && word.starts_with(known);
        self.words.iter().any(|&known| known == word || is_family(known))
    }
}

/// The first row that covers an operation counts.
#[rustfmt::skip]
static INTRINSICS: &[Intrinsic] = &[
    row(&["powi", "ldexp", "ptrmask"], &[0, 2]),
    row(&["lround", "llround", "lrint", "llrint", "scmp", "ucmp"], &[0, 1]),
    row(&["sadd.with.", "uadd.with.", "ssub.with.", "usub.with.", "smul.with.", "umul.with."], &[1]),
    row(&["sincos", "is.constant", "eh.typeid.for", "vector.deinterleave2"], &[1]),
    row(&["is.fpclass"], &[1]).with(&[("bit", 1)]),
    row(&["expect.with.probability"], &[0]).with(&[("prob", 2)]),

    row(&["memcpy", "memmove"], &[0, 1, 2]).with(&[("isVolatile", 3)]),
    row(&["memcpy.inline"], &[0, 1, 2]).with(&[("len", 2), ("isVolatile", 3)]),
    row(&["memset"], &[0, 2]).with(&[("isVolatile", 3)]),
    row(&["memset.inline"], &[0, 2]).with(&[("len", 2), ("isVolatile", 3)]),
    row(&["prefetch"], &[0]).with(&[("rw", 1), ("hint", 2), ("cache", 3)]),
    row(&["invariant.start"], &[2]).with(&[("size", 0)]),
    row(&["invariant.end"], &[2]).with(&[("size", 1)]),

    row(&["vector.reduce.fadd", "vector.reduce.fmul", "vp.reduce."], &[2]),
    row(&["vector.reduce."], &[1]),
    row(&["vector.insert"], &[0, 2]).with(&[("pos", 2)]),
    row(&["vector.extract"], &[0, 1]).with(&[("pos", 1)]),
    row(&["masked.load", "masked.store", "masked.gather", "masked.scatter"], &[0, 1]),
    row(&["get.active.lane.mask", "vp.load", "vp.store"], &[0, 1]),
    row(&["experimental.vp.strided."], &[0, 1, 2]),
    row(&["vp.trunc", "vp.zext", "vp.sext", "vp.fptrunc", "vp.fpext", "vp.fptoui"], &[0, 1]),
    row(&["vp.fptosi", "vp.uitofp", "vp.sitofp", "vp.ptrtoint", "vp.inttoptr"], &[0, 1]),

    row(&["matrix.column.major.load"], &[0, 2]).with(&[("isVolatile", 2), ("rows", 3), ("columns", 4)]),
    row(&["matrix.column.major.store"], &[0, 2]).with(&[("isVolatile", 3), ("rows", 4), ("columns", 5)]),
    row(&["matrix.multiply"], &[0, 1, 2]).with(&[("lhs_rows", 2), ("lhs_columns", 3), ("rhs_columns", 4)]),
    row(&["matrix.transpose"], &[0]).with(&[("rows", 1), ("columns", 2)]),

    row(&["trap", "debugtrap"], &[]),
    row(&["ubsantrap"], &[]).with(&[("failureKind", 0)]),
];

/// Any other is overloaded on its first value.
static USUAL: Intrinsic = row(&[], &[0]);

/// Translates the operation `llvm.intr.WORD`.
pub(super) fn translate(emitter: &mut Emitter<'_>, word: &str) -> Outcome {
    let intrinsic = INTRINSICS.iter().find(|row| row.covers(word)).unwrap_or(&USUAL);
    let mut arguments = emitter.inputs();
    for &(property, position) in intrinsic.immediates {
        let constant = emitter.required(property)?.as_constant();
        let constant = constant.ok_or_else(|| format!("its `{property}` is no number"))?;
        arguments.insert(position, emitter.constant(constant.clone()));
    }
    let result = emitter.results(emitter.op).first().map(|result| emitter.type_of(result));
    if let ("masked.load" | "masked.gather", Some(ty), 2) = (word, result, arguments.len()) {
        arguments.push(emitter.poison(ty));
    }
    let types: Vec<Type> =
        result.into_iter().chain(arguments.iter().map(|&value| emitter.type_of(value))).collect();
    let overloaded: Vec<Type> = match (word, result) {
        ("frexp", Some(pair)) => (0..2).filter_map(|field| pair.member(field)).collect(),
        _ => intrinsic.overloaded.iter().map(|&position| types[position]).collect(),
    };
    let name = match word {
        "vastart" => "va_start",
        "vaend" => "va_end",
        "vacopy" => "va_copy",
        _ => word,
    };
    become_call(emitter, name, &overloaded, &arguments);
    Ok(())
}

/// Replaces the operation with a call of `llvm.NAME` that has its flags and attributes.
pub(super) fn become_call(
    emitter: &mut Emitter<'_>,
    name: &str,
    overloaded: &[Type],
    arguments: &[Value],
) -> Op {
    let written = *emitter.operator(emitter.op);
    let result = emitter.results(emitter.op).first().map(|result| emitter.type_of(result));
    let call = emitter.intrinsic(name, overloaded, arguments, result.as_slice());
    let mut operator = *emitter.operator(call);
    operator.spelling = clave_ir::Spelling::Llvm;
    if result.is_some_and(|ty| ty.scalar().float_kind().is_some()) {
        operator.flags = written.flags & Flags::FAST;
    }
    operator.attributes = written.attributes.filter(|key, _| {
        key != key::PROPERTIES && (key::is_inherent(key) || key::is_metadata(key))
    });
    // A masked access states its alignment on its address.
    let address = arguments.iter().position(|&value| emitter.type_of(value).scalar().is_pointer());
    if let Some(align) = emitter.property("alignment").and_then(Attr::as_int)
        && let Some(address) = address
        && align > 0
    {
        let mut lists = vec![Attr::from(Attributes::EMPTY); address];
        lists.push(Attributes::new(&[(name!("align"), Attr::int(align))]).into());
        operator = operator.with_attribute(key::ARGUMENT_ATTRIBUTES, Attr::list(&lists));
    }
    emitter.set_operator(call, operator);
    let results: Vec<Value> = emitter.results(call).iter().collect();
    emitter.replace(&results);
    call
}
