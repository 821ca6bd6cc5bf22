//! Loads from constant globals, and comparisons of pointers.

use clave_ir::{Body, Constant, ConstantKind, Op, Opcode, Predicate, Spelling, Symbol, Value, key};

use crate::Environment;
use crate::analysis::pointer::{Address, Base, is_derivation};
use crate::analysis::{Comparison, is_non_null, load_constant};
use crate::rules::Site;

/// What the site's load reads from a constant global.
pub(super) fn load(site: &mut Site<'_>) -> Option<Value> {
    let pointer = site.editor.operands(site.op)[0];
    let is_constant = |value: &Value| site.editor.as_constant(*value).is_some();
    let is_step = |op| {
        is_derivation(site.editor.opcode(op)) && site.editor.operands(op).iter().all(is_constant)
    };
    if !(is_constant(&pointer) || site.editor.defining_op(pointer).is_some_and(is_step)) {
        return None;
    }
    let loaded = read_constant(site.editor, site.op, pointer, site.environment)?;
    Some(site.editor.constant(loaded))
}

/// What `load` would read from a constant global if its address were `pointer`.
pub(crate) fn read_constant(
    body: &Body,
    load: Op,
    pointer: Value,
    environment: &dyn Environment,
) -> Option<Constant> {
    let operator = body.operator(load);
    let layout = environment.layout();
    let address = Address::of(body, pointer, layout);
    let Base::Symbol(symbol) = address.base else { return None };
    if !operator.is_plain() {
        return None;
    }
    let offset = address.constant()?.try_into().ok()?;
    let loaded = load_constant(
        environment.initializer(symbol)?,
        offset,
        body.type_of(body.result(load)),
        layout,
    )?;
    let is_number = matches!(loaded.kind, ConstantKind::Int(_) | ConstantKind::Float(_));
    // Whatever only a format understands may mean nothing in another item.
    let is_portable =
        !matches!(loaded.kind, ConstantKind::Other(_)) && operator.spelling == Spelling::Default;
    (is_number || is_portable).then_some(loaded)
}

/// The integer that `pointer` was made from, if the site's `PointerToInt` gives it back.
pub(super) fn round_trip(site: &Site<'_>, pointer: Value) -> Option<Value> {
    let address = site.editor.operands(site.definition(pointer, &[Opcode::IntToPointer])?)[0];
    let layout = site.environment.layout();
    let space = site.editor.type_of(pointer).address_space()?;
    (site.fits(address) && layout.is_integral(space) && site.width() <= layout.pointer_width(space))
        .then_some(address)
}

/// The pointer `p` of `select (p == null), null, p`. Other equal pointers may differ in what they
/// can access.
pub(super) fn null_or_itself(
    body: &Body,
    condition: Value,
    if_true: Value,
    if_false: Value,
) -> Option<Value> {
    let test = Comparison::of(body, condition).filter(|test| test.predicate.is_equality())?;
    let arms =
        if test.predicate == Predicate::Eq { (if_true, if_false) } else { (if_false, if_true) };
    (arms == (test.right, test.left) && body.as_constant(test.right)?.is_zero())
        .then_some(test.left)
}

/// The answer of the site's comparison of two pointers, if it is certain.
pub(super) fn compare(site: &Site<'_>, left: Value, right: Value) -> Option<bool> {
    let predicate =
        site.editor.operator(site.op).predicate.filter(|predicate| predicate.is_equality())?;
    let is_null = |value| site.editor.as_constant(value).is_some_and(Constant::is_zero);
    let equal = if is_null(left) || is_null(right) {
        is_non_null(site.editor, if is_null(left) { right } else { left }, site.environment)
            .then_some(false)?
    } else {
        let [left, right] =
            [left, right].map(|side| Address::of(site.editor, side, site.environment.layout()));
        match (left.distance_from(&right), left.base, right.base) {
            (Some(distance), ..) => distance == 0,
            (None, Base::Symbol(first), Base::Symbol(second)) if first != second => {
                let is_inside = |symbol, address: Address| {
                    is_own_byte(symbol, address.constant()?, site.environment)
                };
                (is_inside(first, left)? && is_inside(second, right)?).then_some(false)?
            }
            _ => return None,
        }
    };
    Some(equal == (predicate == Predicate::Eq))
}

/// Whether the byte at `offset` belongs to `symbol`, and can belong to no other.
fn is_own_byte(symbol: Symbol, offset: i64, environment: &dyn Environment) -> Option<bool> {
    let declaration = environment.declaration(symbol)?;
    let size = match declaration.operator.opcode {
        Opcode::Function => 1,
        Opcode::Global => environment.layout().store_size(declaration.operator.subject)?,
        _ => return None,
    };
    let may_be_shared = declaration.operator.attributes.has(key::UNNAMED_ADDRESS);
    Some(
        declaration.defined
            && declaration.linkage().is_exact()
            && !may_be_shared
            && (offset as u64) < size,
    )
}
