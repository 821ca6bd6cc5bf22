//! Turns the users that hide a slot's fields into loads and stores of scalars.

use clave_ir::{
    Align, Attr, DataLayout, Definition, Edge, Editor, Effects, Op, Opcode, Operator, Position,
    Traits, Type, TypeKind, User, Value, key, name,
};
use smallvec::SmallVec;

use crate::Environment;
use crate::analysis::effects;
use crate::analysis::pointer::is_dereferenceable;
use crate::memory::bytewise;
use crate::memory::emit::{Emitter, Place};
use crate::memory::loads::held_value;

/// The most members that an aggregate may have, at all depths together.
const MEMBER_BUDGET: usize = 128;
/// The most edges into a block whose argument is loaded through.
const EDGE_BUDGET: usize = 32;
/// How far into that block the loads may stand.
const DISTANCE_BUDGET: usize = 32;

/// A scalar inside an aggregate.
struct Field {
    path: Attr,
    offset: u64,
    ty: Type,
}

/// Replaces the load or store `op` of an aggregate with one per field, unless there are too many.
pub(super) fn unfold_aggregate(editor: &mut Editor, op: Op, layout: DataLayout) -> Option<()> {
    let access = editor.as_access(op)?;
    let ty = access.ty;
    let stored = access.stored;
    let place = Place::new(access.address, editor.operator(op).align.unwrap_or(Align::ONE));
    let fields = fields(ty, layout)?;
    let spelling = editor.operator(op).spelling;
    let at_field = |opcode, field: &Field| {
        Operator { spelling, ..Operator::new(opcode) }.with_attribute(key::INDICES, field.path)
    };
    let mut emitter = Emitter { editor, model: op, layout };
    if let Some(whole) = stored {
        for field in &fields {
            let operator = at_field(Opcode::ExtractValue, field);
            let value = emitter.editor.compute(Position::Before(op), operator, &[whole], field.ty);
            emitter.store(place.plus(field.offset), value);
        }
        editor.discard(op);
    } else {
        let mut whole = emitter.editor.poison(ty);
        for field in &fields {
            let value = emitter.load(place.plus(field.offset), field.ty);
            whole = emitter.editor.compute(
                Position::Before(op),
                at_field(Opcode::InsertValue, field),
                &[whole, value],
                ty,
            );
        }
        editor.replace_with_value(op, whole);
    }
    Some(())
}

fn fields(aggregate: Type, layout: DataLayout) -> Option<Vec<Field>> {
    let mut fields = Vec::new();
    let mut budget = MEMBER_BUDGET;
    let mut pending = vec![(SmallVec::<[Attr; 4]>::new(), 0, aggregate)];
    while let Some((path, offset, ty)) = pending.pop() {
        if !ty.is_aggregate() {
            fields.push(Field { path: Attr::list(&path), offset, ty });
            continue;
        }
        budget = budget.checked_sub(ty.member_count()?.try_into().ok()?)?;
        for index in (0..ty.member_count()?).rev() {
            let start = match ty.kind() {
                TypeKind::Array { element, .. } => index * layout.allocation_size(element)?,
                _ => layout.field_offsets(ty)?[index as usize],
            };
            let path = path.iter().copied().chain([Attr::int(index as i64)]).collect();
            pending.push((path, offset + start, ty.member(index)?));
        }
    }
    Some(fields)
}

/// If `access` is half of a load and a store that only copy a value, makes them copy it as `ty`,
/// which has the same size. Returns their addresses.
pub(super) fn retype_copy(editor: &mut Editor, access: Op, ty: Type) -> Option<[Value; 2]> {
    let value = held_value(editor, access);
    let (load, User::Operand(store, 0)) =
        (editor.defining_op(value)?, editor.user(editor.single_use(value)?))
    else {
        return None;
    };
    let is_plain = |op, opcode| editor.opcode(op) == opcode && editor.operator(op).is_plain();
    let is_copy = is_plain(load, Opcode::Load)
        && is_plain(store, Opcode::Store)
        && !editor.operator(load).attributes.has(name!("!range"));
    if !is_copy {
        return None;
    }
    // Debug records may compute with the integer, and must not decide whether this happens.
    let poison = editor.poison(editor.type_of(value));
    for record in editor.weak_uses(value).collect::<SmallVec<[_; 2]>>() {
        editor.set_use(record, poison);
    }
    editor.set_type(value, ty);
    Some([editor.operands(load)[0], editor.operands(store)[1]])
}

/// Whether `merge`, a select or block argument of pointers, is only loaded from, and each input can
/// be loaded instead.
pub(super) fn can_unfold_merge(
    editor: &Editor,
    merge: Value,
    environment: &dyn Environment,
) -> bool {
    let can_load = |load: Op, pointer: Value| {
        let size = environment.layout().store_size(editor.type_of(editor.result(load)));
        let align = editor.operator(load).align;
        size.zip(align).is_some_and(|(size, align)| {
            is_dereferenceable(editor, pointer, size, align, environment)
        })
    };
    let is_load = |op: Op| editor.opcode(op) == Opcode::Load && editor.operator(op).is_plain();
    if editor.users(merge).enumerate().any(|(count, op)| count == DISTANCE_BUDGET || !is_load(op)) {
        return false;
    }
    match editor.definition(merge) {
        Definition::Result(select) => editor
            .users(merge)
            .all(|load| editor.operands(select)[1..].iter().all(|&arm| can_load(load, arm))),
        Definition::Argument(block, index) => {
            let is_quiet =
                |&op: &Op| !effects(editor, op, environment).intersects(Effects::OBSERVABLE);
            let start = editor.ops(block).take(DISTANCE_BUDGET).take_while(is_quiet);
            let can_load_on = |edge: Edge| {
                let source = editor.opcode(editor.edge_source(edge));
                let pointer = editor.edge_arguments(edge)[index as usize];
                pointer != merge
                    && (source == Opcode::Jump
                        || source.is(Traits::BRANCH)
                            && editor.users(merge).all(|load| can_load(load, pointer)))
            };
            start.filter(|&op| is_load(op) && editor.operands(op)[0] == merge).count()
                == editor.use_count(merge)
                && editor
                    .incoming(block)
                    .enumerate()
                    .all(|(count, edge)| count < EDGE_BUDGET && can_load_on(edge))
        }
        _ => false,
    }
}

/// Loads from each input of `merge`, which must [allow it](can_unfold_merge), and merges the values
/// instead.
///
/// A block argument is left with no uses and `poison` for inputs, since removing many at once is
/// much cheaper.
pub(super) fn unfold_merge(editor: &mut Editor, merge: Value, layout: DataLayout) {
    while let Some(load) = { editor.users(merge).next() } {
        let ty = editor.type_of(editor.result(load));
        let align = editor.operator(load).align.unwrap_or(Align::ONE);
        let is_copied = bytewise::is_copied(editor, load);
        let load_before = |editor: &mut Editor, model, pointer| {
            Emitter { editor, model, layout }
                .load(Place { is_copied, ..Place::new(pointer, align) }, ty)
        };
        let value = match editor.definition(merge) {
            Definition::Argument(block, index) => {
                let mut loaded: SmallVec<[(Op, Value, Value); 4]> = SmallVec::new();
                editor.add_argument(block, ty, |editor, edge| {
                    let source = editor.edge_source(edge);
                    let pointer = editor.edge_arguments(edge)[index as usize];
                    let earlier =
                        loaded.iter().find(|entry| (entry.0, entry.1) == (source, pointer));
                    let value = earlier
                        .map(|entry| entry.2)
                        .unwrap_or_else(|| load_before(editor, source, pointer));
                    loaded.push((source, pointer, value));
                    value
                })
            }
            _ => {
                let select =
                    editor.defining_op(merge).expect("a merge that is no argument is a select");
                let &[condition, first, second] = editor.operands(select) else {
                    unreachable!("a select has three operands")
                };
                let operands = [
                    condition,
                    load_before(editor, load, first),
                    load_before(editor, load, second),
                ];
                editor.compute(Position::Before(load), Opcode::Select, &operands, ty)
            }
        };
        editor.replace_with_value(load, value);
    }
    match editor.definition(merge) {
        Definition::Argument(block, index) => {
            let poison = editor.poison(editor.type_of(merge));
            for edge in editor.incoming(block).collect::<SmallVec<[_; 4]>>() {
                editor.set_use(editor.edge_uses(edge).get(index as usize), poison);
            }
        }
        Definition::Result(select) => editor.discard(select),
        Definition::Constant(_) | Definition::Removed => {}
    }
}
