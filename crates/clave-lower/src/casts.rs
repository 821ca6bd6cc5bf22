//! The casts that stand between lowered values and those that are not:
//! `builtin.unrealized_conversion_cast`.

use clave_ir::lower::{Emitter, Parts, lowered_type};
use clave_ir::{Editor, Op, Opcode, Position, Type, Value, name};

use clave_passes::Environment;

pub(crate) fn is_cast(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Dialect(_))
        && opcode.name() == name!("builtin.unrealized_conversion_cast")
}

/// Removes the casts that change nothing, undo another, or are unused.
pub fn reconcile_casts(editor: &mut Editor, _: &dyn Environment) {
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
pub(crate) fn lower_cast(emitter: &mut Emitter<'_>) {
    if let Some(values) = source(emitter, emitter.op, |ty| lowered_type(ty, emitter.declarations)) {
        emitter.replace(&values);
    }
}

/// The values that a chain of casts ending in `cast` starts from, if they have the types of its
/// results.
fn source(editor: &Editor, cast: Op, normalize: impl Fn(Type) -> Type) -> Option<Parts> {
    let earlier = |&op: &Op| {
        let source = editor.defining_op(*editor.operands(op).first()?)?;
        (is_cast(editor.opcode(source))
            && editor.results(source).iter().eq(editor.operands(op).iter().copied()))
        .then_some(source)
    };
    let ty = |value| normalize(editor.type_of(value));
    let fits = |&op: &Op| {
        editor.operands(op).iter().copied().map(ty).eq(editor.results(cast).iter().map(ty))
    };
    let start =
        std::iter::successors(Some(cast), earlier).take(clave_ir::limits::NESTING).find(fits)?;
    Some(editor.operands(start).into())
}

/// An operation that could not be lowered, with the types that it must keep.
pub(crate) struct Remnant {
    op: Op,
    operands: Vec<Type>,
    /// The results and the arguments of the regions, each with its type and the first place where
    /// it exists.
    defined: Vec<(Value, Type, Position)>,
}

impl Remnant {
    pub(crate) fn new(editor: &Editor, op: Op) -> Self {
        let entries = editor.regions(op).iter().filter_map(|region| editor.first_block(region));
        let arguments = entries.flat_map(|block| {
            editor.arguments(block).iter().map(move |&value| (value, Position::Start(block)))
        });
        let defined =
            editor.results(op).iter().map(|value| (value, Position::After(op))).chain(arguments);
        Self {
            op,
            operands: editor.operands(op).iter().map(|&value| editor.type_of(value)).collect(),
            defined: defined.map(|(value, at)| (value, editor.type_of(value), at)).collect(),
        }
    }

    /// Gives the operation its types back after all have been lowered, by casting to them and from
    /// them.
    pub(crate) fn insulate(self, editor: &mut Editor) {
        let cast = Opcode::unknown(name!("builtin.unrealized_conversion_cast"));
        for (slot, ty) in editor.operand_uses(self.op).iter().zip(self.operands) {
            let value = editor.used_value(slot);
            if editor.type_of(value) != ty {
                let restored = editor.compute(Position::Before(self.op), cast, &[value], ty);
                editor.set_use(slot, restored);
            }
        }
        for (value, ty, at) in self.defined {
            let lowered = editor.type_of(value);
            editor.set_type(value, ty);
            if lowered != ty && editor.is_used(value) {
                let converter = editor.create(at, cast, &[], &[lowered]);
                editor.replace_all_uses(value, editor.result(converter));
                editor.set_operands(converter, &[value]);
            }
        }
    }
}
