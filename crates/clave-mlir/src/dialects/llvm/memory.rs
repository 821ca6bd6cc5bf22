//! The operations of the `llvm` dialect on memory and on aggregates.

use clave_ir::{Attr, Constant, ConstantKind, Flags, Opcode, Type, key, name};

use super::kept;
use crate::attributes::{int, int_array, ints};
use crate::dialects::arith::flag;
use crate::dialects::memref::ALIGNMENT;
use crate::dialects::mirror::{ANNOTATED, mirror_annotations};
use crate::syntax::{Conversion, Home, Property, Row, Syntax, Takes, Written};
use crate::types::{Container, DYNAMIC, Shaped};
use crate::{Parser, Printer, Result};

const ORDERINGS: Takes = Takes::Enum(
    Type::I64,
    &["not_atomic", "unordered", "monotonic", "", "acquire", "release", "acq_rel", "seq_cst"],
);

#[rustfmt::skip]
const OPERATIONS: Takes = Takes::Enum(Type::I64, &[
    "xchg", "add", "sub", "_and", "nand", "_or", "_xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin",
    "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum",
]);

const ORDERING: Property = Property::optional("ordering", ORDERINGS).kept_in(Home::Ordering);
const REQUIRED_ORDERING: Property = Property { required: true, ..ORDERING };
const SCOPE: Property =
    Property::optional("syncscope", Takes::String).kept_in(Home::Key(key::SYNC_SCOPE));
const VOLATILE: Property = flag("volatile_", Flags::VOLATILE);
const ELEMENT_TYPE: Property = Property::required("elem_type", Takes::Type).as_subject();
const GROUP: Property = Property::optional("invariantGroup", Takes::Unit);
const POSITION: Property = Property::required("position", Takes::Ints(Type::I64));

/// The properties of an access, and these.
macro_rules! access {
    ($($own:expr),*) => {
        &[
            ALIGNMENT, VOLATILE, SCOPE, kept("tbaa"), kept("access_groups"), kept("alias_scopes"),
            kept("noalias_scopes"), $($own),*
        ]
    };
}

pub(in crate::dialects) static ROWS: &[Row] = &[
    Row::built_in(
        Opcode::Alloca,
        "llvm.alloca",
        Syntax::new("count: C -> P where C: signless, P: pointer")
            .properties(&[ALIGNMENT, ELEMENT_TYPE, flag("inalloca", Flags::IN_ALLOCA)])
            .format("{ inalloca$inalloca} %count x $elem_type attr-dict : functional"),
    ),
    Row::built_in(
        Opcode::Load,
        "llvm.load",
        Syntax::new("address: P -> T where P: pointer, T: llvm")
            .properties(access![
                ORDERING,
                GROUP,
                kept("nontemporal"),
                Property::optional("invariant", Takes::Unit),
                Property::optional("dereferenceable", Takes::Any)
            ])
            .format(
                "{ volatile$volatile_} %address{ atomic{ syncscope($syncscope)} $ordering}{ invariant$invariant}\
                 { invariant_group$invariantGroup} attr-dict : P -> T",
            ),
    )
    .conversion(ANNOTATED),
    Row::built_in(
        Opcode::Store,
        "llvm.store",
        Syntax::new("value: T, address: P where P: pointer, T: llvm")
            .properties(access![ORDERING, GROUP, kept("nontemporal")])
            .format(
                "{ volatile$volatile_} %value, %address{ atomic{ syncscope($syncscope)} $ordering}\
             { invariant_group$invariantGroup} attr-dict : T, P",
            ),
    )
    .conversion(ANNOTATED),
    Row::built_in(
        Opcode::Fence,
        "llvm.fence",
        Syntax::new("").properties(&[REQUIRED_ORDERING, SCOPE]).format("{ syncscope($syncscope)} $ordering attr-dict"),
    ),
    Row::built_in(
        Opcode::AtomicRmw,
        "llvm.atomicrmw",
        Syntax::new("address: P, value: T -> T where P: pointer, T: llvm")
            .properties(access![REQUIRED_ORDERING, Property::required("bin_op", OPERATIONS)])
            .format(
                "{ volatile$volatile_} $bin_op %address, %value{ syncscope($syncscope)} $ordering attr-dict : P, T",
            ),
    )
    .conversion(Conversion {
        to_ir: |_, written| {
            mirror_annotations(written);
            let word = written.get(name!("bin_op")).map_or("", |operation| OPERATIONS.word(operation));
            written.operator =
                written.operator.with_attribute(key::OPERATION, Attr::text(word.trim_start_matches('_')));
            Ok(true)
        },
        from_ir: |_, written| {
            let word = written.operator.attributes.get(key::OPERATION).and_then(Attr::as_name);
            let spell = |word: &[u8]| OPERATIONS.called(word).or_else(|| OPERATIONS.called(&[b"_", word].concat()));
            if let Some(operation) = word.and_then(|word| spell(word.bytes())) {
                written.set(name!("bin_op"), operation);
            }
        },
    }),
    Row::built_in(
        Opcode::CompareExchange,
        "llvm.cmpxchg",
        Syntax::new("address: P, expected: T, new: T -> R where P: pointer, T: llvm-ordered")
            .properties(access![
                Property { name: "success_ordering", ..REQUIRED_ORDERING },
                Property::required("failure_ordering", ORDERINGS),
                flag("weak", Flags::WEAK)
            ])
            .custom(read_exchange, print_exchange),
    )
    .conversion(Conversion {
        to_ir: |_, written| {
            mirror_annotations(written);
            let word = written.get(name!("failure_ordering")).map_or("", |ordering| ORDERINGS.word(ordering));
            written.operator = written.operator.with_attribute(key::FAILURE_ORDERING, Attr::text(word));
            Ok(true)
        },
        from_ir: |_, written| {
            let word = written.operator.attributes.get(key::FAILURE_ORDERING).and_then(Attr::as_name);
            if let Some(ordering) = word.and_then(|word| ORDERINGS.called(word.bytes())) {
                written.set(name!("failure_ordering"), ordering);
            }
        },
    }),
    Row::built_in(
        Opcode::VaArg,
        "llvm.va_arg",
        Syntax::new("list: P -> T where P: pointer").format("%list attr-dict : functional"),
    ),
    Row::built_in(
        Opcode::GetElementPtr,
        "llvm.getelementptr",
        Syntax::new("base: P, indices*: I -> R where P: llvm-pointer, I: llvm-int, R: llvm-pointer")
            .properties(&[
                ELEMENT_TYPE,
                Property::required("rawConstantIndices", Takes::Ints(Type::I32)),
                kept("noWrapFlags"),
            ])
            .custom(read_address, print_address),
    )
    .conversion(Conversion { to_ir: address_to_ir, from_ir: address_from_ir }),
    Row::built_in(
        Opcode::ExtractValue,
        "llvm.extractvalue",
        Syntax::new("container: C -> T").properties(&[POSITION]).custom(read_member, print_member),
    )
    .conversion(POSITION_AS_INDICES),
    Row::built_in(
        Opcode::InsertValue,
        "llvm.insertvalue",
        Syntax::new("container: C, value: T -> C").properties(&[POSITION]).custom(read_member, print_member),
    )
    .conversion(POSITION_AS_INDICES),
    Row::built_in(
        Opcode::ShuffleVector,
        "llvm.shufflevector",
        Syntax::new("first: V, second: V -> R where V: vector, R: vector")
            .properties(&[Property::required("mask", Takes::Ints(Type::I32))])
            .custom(read_shuffle, print_shuffle),
    )
    .conversion(Conversion { to_ir: shuffle_to_ir, from_ir: shuffle_from_ir }),
];

fn read_exchange(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operator.flags.set(Flags::WEAK, parser.eat("weak"));
    written.operator.flags.set(Flags::VOLATILE, parser.eat("volatile"));
    written.operands.extend(parser.operands()?);
    if parser.eat("syncscope") {
        parser.expect("(")?;
        written.set(name!("syncscope"), Takes::String.read(parser)?);
        parser.expect(")")?;
    }
    written.set(name!("success_ordering"), ORDERINGS.read(parser)?);
    written.set(name!("failure_ordering"), ORDERINGS.read(parser)?);
    parser.optional_dictionary(&mut written.attributes)?;
    let pointer = parser.expect(":").and_then(|()| parser.ty())?;
    let value = parser.expect(",").and_then(|()| parser.ty())?;
    written.results.push(Type::structure(&[value, Type::I1]));
    parser.resolve_all(&written.operands, &[pointer, value, value])
}

fn print_exchange(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let mut word = |name, word| if written.take(name).is_some() { word } else { "" };
    printer.write_all([word(name!("weak"), " weak"), word(name!("volatile_"), " volatile"), " "]);
    printer.values(&written.operands);
    if let Some(scope) = written.take(name!("syncscope")) {
        printer.list(" syncscope(", [scope], ")", |printer, scope| printer.attribute(scope));
    }
    for name in [name!("success_ordering"), name!("failure_ordering")] {
        printer
            .write_all([" ", written.take(name).map_or("", |ordering| ORDERINGS.word(ordering))]);
    }
    printer.attributes(written);
    printer
        .list(" : ", &written.operands[..2], "", |printer, &operand| printer.value_type(operand));
    true
}

/// What stands among the constant indices of an address for one that is an operand.
const DYNAMIC_INDEX: i64 = i32::MIN as i64;
/// A constant index must fit in this many bits.
const INDEX_BITS: u32 = 29;
/// The flags of an address, with their bits. `inbounds` includes `nusw`.
const ADDRESS_FLAGS: [(&str, i64, Flags); 3] = [
    ("inbounds", 3, Flags::IN_BOUNDS),
    ("nusw", 2, Flags::NO_SIGNED_WRAP),
    ("nuw", 4, Flags::NO_UNSIGNED_WRAP),
];

/// The flags that `bits` stand for.
fn address_flags(mut bits: i64) -> impl Iterator<Item = (&'static str, i64, Flags)> {
    ADDRESS_FLAGS.into_iter().filter(move |&(_, own, _)| {
        let is_set = bits & own == own;
        bits &= if is_set { !own } else { -1 };
        is_set
    })
}

fn read_address(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let mut bits = 0;
    while parser.peek() != b'%' && (bits == 0 || parser.eat("|")) {
        bits |= ADDRESS_FLAGS[parser.one_of(&ADDRESS_FLAGS.map(|flag| flag.0))?].1;
    }
    written.set(name!("noWrapFlags"), int(Type::I32, bits));
    written.operands.push(parser.operand()?);
    let (operands, numbers) = parser.mixed("[", "]")?;
    written.operands.extend(operands);
    let numbers =
        numbers.into_iter().map(|number| if number == DYNAMIC { DYNAMIC_INDEX } else { number });
    written.set(name!("rawConstantIndices"), int_array(Type::I32, numbers));
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let (operands, results) = parser.signature()?;
    written.results.extend(results);
    parser.expect(",")?;
    written.set(name!("elem_type"), parser.ty()?);
    parser.resolve_all(&written.operands, &operands)
}

fn print_address(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let bits = written.take(name!("noWrapFlags")).and_then(Attr::as_int).unwrap_or(0);
    for ((word, ..), before) in address_flags(bits).zip([" ", "|"]) {
        printer.write_all([before, word]);
    }
    printer.write(" ");
    printer.value(written.operands[0]);
    let numbers = written.take(name!("rawConstantIndices")).map(ints).unwrap_or_default();
    let numbers = int_array(
        Type::I64,
        numbers.into_iter().map(|number| if number == DYNAMIC_INDEX { DYNAMIC } else { number }),
    );
    printer.mixed("[", &written.operands[1..], Some(numbers), "]");
    written.take(name!("elem_type"));
    printer.attributes(written);
    printer.write(" : ");
    printer.functional_type(&written.operands, &written.results);
    printer.write(", ");
    printer.ty(written.operator.subject);
    true
}

fn address_to_ir(parser: &mut Parser<'_>, written: &mut Written) -> Result<bool> {
    let numbers = written.take(name!("rawConstantIndices")).map(ints).unwrap_or_default();
    let mut dynamic = written.operands.split_off(1).into_iter();
    if numbers.iter().filter(|&&number| number == DYNAMIC_INDEX).count() != dynamic.len() {
        return Err(parser.op_error("needs one operand for each dynamic index"));
    }
    for number in numbers {
        if i32::try_from(number).is_err() {
            return Err(parser.op_error("needs constant indices that fit in 32 bits"));
        }
        if number == DYNAMIC_INDEX {
            written.operands.extend(dynamic.next());
        } else {
            written.operands.push(parser.constant(Constant::integer(Type::I32, number)));
        }
    }
    let bits = written.take(name!("noWrapFlags")).and_then(Attr::as_int).unwrap_or(0);
    written.operator.flags = address_flags(bits).map(|flag| flag.2).collect();
    Ok(true)
}

fn address_from_ir(printer: &mut Printer<'_>, written: &mut Written) {
    let mut numbers = Vec::new();
    for index in written.operands.split_off(1) {
        let number = printer.as_constant(index).and_then(|constant| constant.as_int()?.to_i64());
        let number = number.filter(|number| matches!(number >> (INDEX_BITS - 1), 0 | -1));
        numbers.push(number.unwrap_or(DYNAMIC_INDEX));
        if number.is_none() {
            written.operands.push(index);
        }
    }
    let bits = ADDRESS_FLAGS
        .iter()
        .filter(|flag| written.operator.flags.contains(flag.2))
        .fold(0, |bits, flag| bits | flag.1);
    written.set(name!("rawConstantIndices"), int_array(Type::I32, numbers));
    written.set(name!("noWrapFlags"), int(Type::I32, bits));
}

const POSITION_AS_INDICES: Conversion = Conversion {
    to_ir: |_, written| {
        let position =
            written.take(name!("position")).map_or(&[][..], |position| &position.items()[1..]);
        written.operator = written.operator.with_attribute(key::INDICES, Attr::list(position));
        Ok(true)
    },
    from_ir: |_, written| {
        let indices = written.operator.attributes.get(key::INDICES).map(ints).unwrap_or_default();
        written.set(name!("position"), int_array(Type::I64, indices));
    },
};

/// Reads `%container[0, 1] : type`, after `%value,` if it is an insertion.
fn read_member(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operands.extend(parser.operands()?.into_iter().rev());
    let position = POSITION.takes.read(parser)?;
    written.set(name!("position"), position);
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let container = parser.ty()?;
    let step = |ty: Type, index: i64| {
        ty.member(
            u64::try_from(index)
                .ok()
                .filter(|&index| ty.is_aggregate() && Some(index) < ty.member_count())?,
        )
    };
    let member = ints(position)
        .into_iter()
        .try_fold(container, step)
        .ok_or_else(|| parser.op_error("has a position that leads nowhere"))?;
    let is_insertion = written.operator.opcode == Opcode::InsertValue;
    written.results.push(if is_insertion { container } else { member });
    parser.resolve_all(&written.operands, &[container, member][..1 + usize::from(is_insertion)])
}

fn print_member(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    printer
        .list(" ", written.operands.iter().rev(), "", |printer, &operand| printer.value(operand));
    if let Some(position) = written.take(name!("position")) {
        POSITION.takes.print(printer, position);
    }
    printer.attributes(written);
    printer.write(" : ");
    printer.value_type(written.operands[0]);
    true
}

fn read_shuffle(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operands.extend(parser.operands()?);
    let mask = Takes::Ints(Type::I32).read(parser)?;
    written.set(name!("mask"), mask);
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let ty = parser.type_that("a vector of one dimension", Type::is_vector)?;
    let sign = Shaped::of(ty).map_or(1, |vector| vector.extents()[0].signum());
    written.results.push(
        Shaped::new(Container::Vector, ty.scalar(), &[sign * ints(mask).len() as i64]).to_type(),
    );
    parser.resolve_all(&written.operands, &[ty, ty])
}

fn print_shuffle(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    printer.list(" ", &written.operands, " ", |printer, &operand| printer.value(operand));
    if let Some(mask) = written.take(name!("mask")) {
        Takes::Ints(Type::I32).print(printer, mask);
    }
    printer.attributes(written);
    printer.write(" : ");
    printer.value_type(written.operands[0]);
    true
}

fn shuffle_to_ir(parser: &mut Parser<'_>, written: &mut Written) -> Result<bool> {
    let mask = written.take(name!("mask")).map(ints).unwrap_or_default();
    let ty = written.results[0].with_scalar(Type::I32);
    let is_zero = mask.iter().all(|&lane| lane == 0);
    let lanes = clave_ir::verify::lanes(ty)
        .filter(|&(length, scalable)| length as usize == mask.len() && (is_zero || !scalable));
    if lanes.is_none() || mask.is_empty() {
        return Err(parser.op_error("has a mask that does not fit its result"));
    }
    let lane = |&lane: &i64| {
        if lane < 0 { Constant::poison(Type::I32) } else { Constant::integer(Type::I32, lane) }
    };
    let kind = if is_zero {
        ConstantKind::Zero
    } else {
        ConstantKind::Aggregate(mask.iter().map(lane).collect())
    };
    written.operands.push(parser.constant(Constant { ty, kind }));
    Ok(true)
}

fn shuffle_from_ir(printer: &mut Printer<'_>, written: &mut Written) {
    let Some(mask) = written.operands.pop().and_then(|mask| printer.as_constant(mask)) else {
        return;
    };
    let lane =
        |index| if mask.is_zero() { Some(0) } else { mask.member(index)?.as_int()?.to_i64() };
    let length = clave_ir::verify::lanes(mask.ty).map_or(0, |(length, _)| length);
    written.set(
        name!("mask"),
        int_array(Type::I32, (0..length.into()).map(|index| lane(index).unwrap_or(-1))),
    );
}
