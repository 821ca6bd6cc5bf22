//! The types that each operation takes and gives. Whether an operand's kind fits is left to the
//! ownership verifier.

use std::fmt;

use clave_ir::verify::{Check, Verifier, counted};
use clave_ir::{Attr, AttrKind, Attributes, Body, Diagnostic, Op, Place, Type, Value};
use smallvec::smallvec;

use super::{OwnOp, key, properties};
use crate::OwnType;
use crate::types::{Fields, bare, borrowed, is_managed, is_storable};

/// Why an operation has no result types.
pub(crate) enum Misfit {
    /// It needs this many operands.
    Count(usize),
    /// The operand at this index is not what the text says.
    Operand(usize, &'static str),
    /// The stored value does not have the type of the field.
    Stored(Type),
    /// It needs an index below this number.
    Index(usize),
    /// It needs a tuple type as its layout.
    Layout,
}

impl fmt::Display for Misfit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Count(count) => write!(formatter, "needs {}", counted(count, "operand")),
            Self::Operand(_, wanted) => write!(formatter, "needs {wanted}"),
            Self::Stored(_) => {
                write!(formatter, "needs a value of the type that the address holds")
            }
            Self::Index(count) => write!(formatter, "needs an index below {count}"),
            Self::Layout => write!(formatter, "needs the object's fields as an `!own.tuple` type"),
        }
    }
}

/// The result types that follow from the types of the operands. Those of `own.none` do not, and are
/// left out.
pub(crate) fn result_types(
    sort: OwnOp,
    properties: Attributes,
    operands: &[Type],
) -> Result<Fields, Misfit> {
    let count = match sort {
        OwnOp::Alloc | OwnOp::Tuple => operands.len(),
        OwnOp::None => 0,
        OwnOp::Store | OwnOp::StoreInit | OwnOp::StoreAssign => 2,
        _ => 1,
    };
    if operands.len() != count {
        return Err(Misfit::Count(count));
    }
    let value = |index: usize| {
        Some(bare(operands[index]))
            .filter(|&ty| is_storable(ty))
            .ok_or(Misfit::Operand(index, "a value, not an address"))
    };
    let values = || (0..count).map(value).collect::<Result<Fields, _>>();
    let fields = || match OwnType::of(value(0)?) {
        Some(OwnType::Tuple(fields)) => Ok(fields),
        _ => Err(Misfit::Operand(0, "a tuple")),
    };
    let pointee = || match OwnType::of(operands[count - 1]) {
        Some(OwnType::Address(ty))
            if matches!(sort, OwnOp::Load | OwnOp::Store) && is_managed(ty) =>
        {
            Err(Misfit::Operand(count - 1, "the address of a trivial value"))
        }
        Some(OwnType::Address(ty)) => Ok(ty),
        _ => Err(Misfit::Operand(count - 1, "an address")),
    };
    let pick = |fields: Fields| {
        field_index(properties)
            .and_then(|index| fields.get(index).copied())
            .ok_or(Misfit::Index(fields.len()))
    };
    let is_borrowed =
        operands.iter().any(|&ty| matches!(OwnType::of(ty), Some(OwnType::Guaranteed(_))));
    let forwarded = |ty: Type| if is_borrowed { borrowed(ty) } else { ty };

    let result = match sort {
        OwnOp::None => return Ok(Fields::new()),
        OwnOp::Destroy | OwnOp::EndBorrow => return values().map(|_| Fields::new()),
        OwnOp::Store | OwnOp::StoreInit | OwnOp::StoreAssign => {
            let field = pointee()?;
            return if value(0)? == field { Ok(Fields::new()) } else { Err(Misfit::Stored(field)) };
        }
        OwnOp::Destructure => return Ok(fields()?.into_iter().map(forwarded).collect()),
        OwnOp::Alloc => values().map(|_| OwnType::Ref.into())?,
        OwnOp::Copy | OwnOp::Move => value(0)?,
        OwnOp::BeginBorrow => OwnType::Guaranteed(value(0)?).into(),
        OwnOp::Unowned => OwnType::Unowned(value(0)?).into(),
        OwnOp::Tuple => forwarded(OwnType::Tuple(values()?).into()),
        OwnOp::Extract => borrowed(pick(fields()?)?),
        OwnOp::Some => forwarded(OwnType::Optional(value(0)?).into()),
        OwnOp::Switch => match OwnType::of(value(0)?) {
            Some(OwnType::Optional(payload)) => forwarded(payload),
            _ => return Err(Misfit::Operand(0, "an optional")),
        },
        OwnOp::Field if OwnType::of(value(0)?) != Some(OwnType::Ref) => {
            return Err(Misfit::Operand(0, "a reference"));
        }
        OwnOp::Field => OwnType::Address(pick(layout(properties).ok_or(Misfit::Layout)?)?).into(),
        OwnOp::Load | OwnOp::LoadCopy | OwnOp::LoadTake => pointee()?,
        OwnOp::LoadBorrow => OwnType::Guaranteed(pointee()?).into(),
    };
    Ok(smallvec![result])
}

/// Which field an `own.extract` or `own.field` picks.
pub(crate) fn field_index(properties: Attributes) -> Option<usize> {
    usize::try_from(properties.get(key::index())?.as_int()?).ok()
}

/// The fields of the object that an `own.field` looks into.
pub(crate) fn layout(properties: Attributes) -> Option<Fields> {
    if let OwnType::Tuple(fields) = OwnType::of(properties.get(key::layout())?.as_type()?)? {
        Some(fields)
    } else {
        None
    }
}

/// Checks all about `op` that does not concern kinds or lifetimes.
pub(super) fn check(verifier: &Verifier<'_>, op: Op, sort: OwnOp) -> Check {
    let body = verifier.body;
    verifier.expect_count(op, "region", body.regions(op).len(), 0)?;
    verifier.expect_count(
        op,
        "successor",
        body.edges(op).len(),
        if sort == OwnOp::Switch { 2 } else { 0 },
    )?;
    let operands: Fields = body.operands(op).iter().map(|&operand| body.type_of(operand)).collect();
    let properties = properties(body, op);
    let expected = result_types(sort, properties, &operands)
        .map_err(|misfit| explain(verifier, op, misfit))?;
    match sort {
        OwnOp::None => return check_none(verifier, op),
        OwnOp::Alloc => properties
            .get(key::destructor())
            .map_or(Ok(()), |name| check_destructor(verifier, op, name))?,
        _ if sort.writes() => check_mutable(verifier, op, body.operands(op)[operands.len() - 1])?,
        _ => {}
    }
    verifier.expect_count(op, "result", body.results(op).len(), expected.len())?;
    // Generic code states conventions that mean nothing once a trivial type is put in.
    let fits = |found: Type, wanted: Type| {
        found == wanted || bare(found) == bare(wanted) && !is_managed(wanted)
    };
    match body
        .results(op)
        .iter()
        .zip(expected)
        .find(|&(result, wanted)| !fits(body.type_of(result), wanted))
    {
        Some((result, wanted)) => {
            Err(verifier.wrong_result(op, body.type_of(result), verifier.quoted(wanted)))
        }
        None => Ok(()),
    }
}

fn explain(verifier: &Verifier<'_>, op: Op, misfit: Misfit) -> Diagnostic {
    let operands = verifier.body.operands(op);
    match misfit {
        Misfit::Operand(index, wanted) => verifier.wrong_operand(op, operands[index], wanted),
        Misfit::Stored(field) => verifier.wrong_operand(op, operands[0], verifier.quoted(field)),
        Misfit::Count(_) => verifier.fault("clave::arity", op, misfit),
        Misfit::Index(_) | Misfit::Layout => verifier.fault("clave::type", op, misfit),
    }
}

fn check_none(verifier: &Verifier<'_>, op: Op) -> Check {
    let ty = verifier.result_type(op)?;
    match OwnType::of(bare(ty)) {
        Some(OwnType::Optional(_)) => Ok(()),
        _ => Err(verifier.wrong_result(op, ty, "an optional")),
    }
}

fn check_destructor(verifier: &Verifier<'_>, op: Op, destructor: Attr) -> Check {
    let symbol = match destructor.kind() {
        AttrKind::Symbol(symbol) => symbol,
        // It becomes a symbol when the code is specialized, and is checked then.
        _ if clave_generics::is_term(destructor) => return Ok(()),
        _ => {
            return Err(verifier.fault(
                "clave::destructor",
                op,
                "needs a symbol as its destructor",
            ));
        }
    };
    let wanted = Type::function(&[borrowed(OwnType::Ref.into())], &[], false);
    let complain = |complaint: &str| {
        let complaint =
            format!("has the destructor `{}`, {complaint}", verifier.names.symbol(symbol));
        verifier.fault("clave::destructor", op, complaint)
    };
    match verifier.declarations.declaration(symbol) {
        Some(found) if found.is_function() && found.operator.subject == wanted => Ok(()),
        Some(_) => {
            Err(complain(&format!("which is no function of the type {}", verifier.quoted(wanted)))
                .at(symbol, "declared here"))
        }
        None => Err(complain("which is not declared")),
    }
}

fn check_mutable(verifier: &Verifier<'_>, op: Op, address: Value) -> Check {
    if !is_immutable(verifier.body, address) {
        return Ok(());
    }
    let message = format!("`{}` writes to an immutable field", verifier.op_name(op));
    let error = Diagnostic::error("clave::immutable", message)
        .at(Place::Operand(op, address), "written here");
    Err(error.at(address, "promised never to change"))
}

/// Whether `address` is that of a field that never changes.
pub(crate) fn is_immutable(body: &Body, address: Value) -> bool {
    OwnOp::defining(body, address, OwnOp::Field)
        .is_some_and(|field| properties(body, field).has(key::immutable()))
}
