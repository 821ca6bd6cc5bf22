//! Gives the intrinsics that passes call the forms that older versions of LLVM know.

use clave_ir::format::Printable;
use clave_ir::{Attr, Body, Builder, Constant, Name, Op, Symbol, Type, key, name};

use crate::Version;
use crate::version::Feature;

/// How an older form differs from today's.
#[derive(Clone, Copy)]
enum Change {
    /// It starts with the size of the slot.
    Size,
    /// The argument at this index is followed by its alignment.
    Alignment(usize),
    /// Its name has no address space.
    Suffix,
}

/// The start of each name, the number of arguments that it has today, and what was different
/// before.
const FORMS: [(&str, usize, Feature, Change); 7] = [
    ("llvm.lifetime.", 1, Feature::ShorterIntrinsics, Change::Size),
    ("llvm.masked.load.", 3, Feature::ShorterIntrinsics, Change::Alignment(0)),
    ("llvm.masked.gather.", 3, Feature::ShorterIntrinsics, Change::Alignment(0)),
    ("llvm.masked.store.", 3, Feature::ShorterIntrinsics, Change::Alignment(1)),
    ("llvm.masked.scatter.", 3, Feature::ShorterIntrinsics, Change::Alignment(1)),
    ("llvm.stacksave.", 0, Feature::StackAddressSpaces, Change::Suffix),
    ("llvm.stackrestore.", 1, Feature::StackAddressSpaces, Change::Suffix),
];

/// Runs `encode` on `item`, with each call in a form that its version knows.
pub(crate) fn with_older_calls<T>(
    item: &Printable<'_>,
    encode: impl FnOnce(&Printable<'_>) -> T,
) -> T {
    match older_body(item) {
        Some(body) => encode(&Printable { body: &body, ..*item }),
        None => encode(item),
    }
}

/// The body with the same handles, unless no call has to change.
fn older_body(item: &Printable<'_>) -> Option<Body> {
    let version = Version::of(item);
    if version >= Version::USUAL || item.trace.is_none() {
        return None;
    }
    let mut builder = None;
    for op in item.body.all_ops() {
        let Some(call) = item.body.as_call(op) else { continue };
        let Some(name) = call.symbol.and_then(Symbol::external_name) else { continue };
        for (start, arguments, feature, change) in FORMS {
            if name.starts_with(start.as_bytes())
                && call.arguments.len() == arguments
                && !version.has(feature)
            {
                let builder = builder.get_or_insert_with(|| Builder::resume(item.body.clone()));
                change_call(builder, op, start, change);
            }
        }
    }
    builder.map(Builder::finish)
}

fn change_call(builder: &mut Builder, op: Op, start: &str, change: Change) {
    let mut operator = *builder.operator(op);
    let mut operands = builder.operands(op).to_vec();
    let (position, argument) = match change {
        Change::Suffix => {
            let symbol = Symbol::external(Name::new(start.trim_end_matches('.')));
            operands[0] = builder.constant(Constant::symbol(symbol));
            return builder.set_operands(op, &operands);
        }
        Change::Size => (0, Constant::integer(Type::I64, -1)),
        Change::Alignment(index) => {
            let align = operator.attributes.of_argument(index).get(name!("align"));
            (index + 1, Constant::integer(Type::I32, align.and_then(Attr::as_int).unwrap_or(1)))
        }
    };
    let mut parameters = operator.subject.parameters().to_vec();
    parameters.insert(position, argument.ty);
    operands.insert(1 + position, builder.constant(argument));
    operator.subject = Type::function(&parameters, operator.subject.results(), false);
    operator.attributes = operator.attributes.without(key::ARGUMENT_ATTRIBUTES);
    builder.set_operator(op, operator);
    builder.set_operands(op, &operands);
}
