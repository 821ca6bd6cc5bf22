//! The casts that stand between lowered values and those that are not:
//! `builtin.unrealized_conversion_cast`.

use clave_ir::lower::{Emitter, Parts, lowered_type};
use clave_ir::{Editor, Op, Opcode, Position, Type, Value, limits, name};
use clave_passes::Environment;

use crate::query::Outcome;
use crate::table::built_in;

pub(crate) fn is_cast(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Dialect(_))
        && opcode.name() == name!("builtin.unrealized_conversion_cast")
}

/// Removes the casts that change nothing, undo another, or are unused.
pub(crate) fn reconcile_casts(editor: &mut Editor, _: &dyn Environment) {
    let casts: Vec<Op> = editor.all_ops().filter(|&op| is_cast(editor.opcode(op))).collect();
    for &cast in &casts {
        if let Some(values) = source(editor, cast, |ty| ty) {
            editor.replace_with_values(cast, &values);
        }
    }
    for &cast in casts.iter().rev() {
        if !editor.has_used_result(cast) {
            editor.discard(cast);
        }
    }
}

/// Removes a cast if lowering makes it one that changes nothing.
pub(crate) fn lower_cast(emitter: &mut Emitter<'_>) -> Outcome {
    if let Some(values) = source(emitter, emitter.op, |ty| lowered_type(ty, emitter.declarations)) {
        emitter.replace(&values);
    }
    Ok(())
}

/// The values that a chain of casts ending in `cast` starts from, if they have the types of its
/// results.
fn source(editor: &Editor, cast: Op, normalize: impl Fn(Type) -> Type) -> Option<Parts> {
    let type_of = |value| normalize(editor.type_of(value));
    let mut link = cast;
    for _ in 0..limits::NESTING {
        let operands = editor.operands(link).iter().copied();
        if operands.clone().map(type_of).eq(editor.results(cast).iter().map(type_of)) {
            return Some(operands.collect());
        }
        link = editor.defining_op(operands.clone().next()?)?;
        if !is_cast(editor.opcode(link)) || editor.results(link).iter().ne(operands) {
            break;
        }
    }
    None
}

/// An operation that could not be lowered, with the types that it must keep.
pub(crate) struct Remnant {
    op: Op,
    operands: Vec<Type>,
    /// The results and the arguments of the regions.
    defined: Vec<Defined>,
}

struct Defined {
    value: Value,
    ty: Type,
    /// The first place where the value exists.
    start: Position,
}

impl Remnant {
    pub(crate) fn new(editor: &Editor, op: Op) -> Self {
        let define = |value, start| Defined { value, ty: editor.type_of(value), start };
        let mut defined = Vec::new();
        defined.extend(editor.results(op).iter().map(|value| define(value, Position::After(op))));
        for entry in editor.regions(op).iter().filter_map(|region| editor.first_block(region)) {
            let arguments = editor.arguments(entry).iter();
            defined.extend(arguments.map(|&value| define(value, Position::Start(entry))));
        }
        let operands = editor.operands(op).iter().map(|&value| editor.type_of(value)).collect();
        Self { op, operands, defined }
    }

    /// Gives the operation its types back after all have been lowered, by casting to them and from
    /// them.
    pub(crate) fn insulate(self, editor: &mut Editor) {
        let cast = built_in("builtin.unrealized_conversion_cast");
        for (slot, ty) in editor.operand_uses(self.op).iter().zip(self.operands) {
            let value = editor.used_value(slot);
            if editor.type_of(value) != ty {
                let restored = editor.compute(Position::Before(self.op), cast, &[value], ty);
                editor.set_use(slot, restored);
            }
        }
        for Defined { value, ty, start } in self.defined {
            let lowered = editor.type_of(value);
            editor.set_type(value, ty);
            if lowered != ty && editor.is_used(value) {
                let converter = editor.create(start, cast, &[], &[lowered]);
                editor.replace_all_uses(value, editor.result(converter));
                editor.set_operands(converter, &[value]);
            }
        }
    }
}
