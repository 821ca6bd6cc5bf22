//! Moves the callee's stack into the caller's frame, and releases it where the callee returned.

use clave_ir::{
    Align, Attr, Block, Body, Editor, Mapping, Name, Op, Opcode, Operator, Position, Spelling,
    Symbol, Type, User, Value, name,
};

use crate::Environment;
use crate::analysis::{Intrinsic, is_static_slot};
use crate::rewrite::create_call;

/// The callee's own copy of a `byval` argument.
pub(super) struct ArgumentCopy {
    slot: Value,
    original: Value,
    size: u64,
}

/// Maps the callee's parameters to the call's arguments, or to new slots for those that the call
/// copies.
pub(super) fn map_parameters(
    editor: &mut Editor,
    call: Op,
    callee: &Body,
    mapping: &mut Mapping,
    environment: &dyn Environment,
) -> Vec<ArgumentCopy> {
    let mut copies = Vec::new();
    for (index, &parameter) in
        callee.entry().iter().flat_map(|&entry| callee.arguments(entry)).enumerate()
    {
        let mut argument = editor.operands(call)[index + 1];
        let attributes = callee.operator(callee.root()).attributes.of_argument(index);
        if let Some(ty) = attributes.get(name!("byval")).and_then(Attr::as_type) {
            let layout = environment.layout();
            let promised = attributes
                .get(name!("align"))
                .and_then(Attr::as_int)
                .and_then(|bytes| Align::new(bytes as u64));
            let align = promised.max(layout.align(ty)).unwrap_or(Align::ONE);
            let start = frame_start(editor);
            let one = editor.integer(Type::I32, 1);
            let slot = editor.compute(
                start,
                Operator::new(Opcode::Alloca).with_subject(ty).with_align(align),
                &[one],
                Type::PTR,
            );
            copies.push(ArgumentCopy {
                slot,
                original: argument,
                size: layout.store_size(ty).unwrap_or(0),
            });
            argument = slot;
        }
        mapping.values.insert(parameter, argument);
    }
    copies
}

fn frame_start(editor: &Editor) -> Position {
    Position::Start(editor.entry().expect("the caller has code"))
}

/// A callee that has been copied into the caller.
pub(super) struct Frame<'a> {
    pub callee: &'a Body,
    pub mapping: &'a Mapping,
    pub entry: Block,
    pub returns: &'a [Op],
    pub copies: &'a [ArgumentCopy],
}

/// Fills the copies of arguments, hoists the slots of fixed size, and saves the stack pointer
/// around the others.
pub(super) fn adopt_frame(editor: &mut Editor, frame: &Frame<'_>, environment: &dyn Environment) {
    let start = Position::Start(frame.entry);
    let mut hoisted = Vec::new();
    for copy in frame.copies {
        let size = editor.integer(Type::I64, copy.size as i64);
        let volatile = editor.integer(Type::I1, 0);
        create_call(
            editor,
            start,
            name!("llvm.memcpy.p0.p0.i64"),
            &[copy.slot, copy.original, size, volatile],
            &[],
        );
        hoisted.push(copy.slot);
    }
    let slots = frame
        .callee
        .all_ops()
        .filter(|&op| matches!(frame.callee.opcode(op), Opcode::Alloca | Opcode::MemRefAlloca));
    let (fixed, variable): (Vec<Op>, Vec<Op>) =
        slots.partition(|&op| is_static_slot(frame.callee, op));
    for slot in fixed.iter().rev().map(|slot| frame.mapping.ops[slot]) {
        editor.place(slot, frame_start(editor));
        editor.drop_location(slot);
        hoisted.extend(needs_markers(editor, slot).then(|| editor.result(slot)));
    }
    for slot in hoisted {
        mark_lifetime(editor, start, name!("llvm.lifetime.start.p0"), slot, environment);
        for &exit in frame.returns {
            mark_lifetime(
                editor,
                Position::Before(exit),
                name!("llvm.lifetime.end.p0"),
                slot,
                environment,
            );
        }
    }
    if let Some(&first) = variable.first() {
        let ty = frame.callee.type_of(frame.callee.result(first));
        let overloaded =
            |stem| Name::new(format!("llvm.{stem}.p{}", ty.address_space().unwrap_or(0)));
        let save = create_call(editor, start, overloaded("stacksave"), &[], &[ty]);
        for &exit in frame.returns {
            create_call(
                editor,
                Position::Before(exit),
                overloaded("stackrestore"),
                &[editor.result(save)],
                &[],
            );
        }
    }
}

/// Markers let slots share memory. They are of no use for a slot that is bound to become a
/// register.
fn needs_markers(editor: &Editor, alloca: Op) -> bool {
    let slot = editor.result(alloca);
    let is_access = |user| match user {
        User::Operand(op, index) => {
            matches!((editor.opcode(op), index), (Opcode::Load, 0) | (Opcode::Store, 1))
        }
        User::Argument(..) => false,
    };
    editor.type_of(slot) == Type::PTR
        && editor.operator(alloca).spelling == Spelling::Default
        && !editor.uses(slot).all(|slot| is_access(editor.user(slot)))
        && !editor
            .users(slot)
            .any(|user| Intrinsic::of(editor, user).is_some_and(Intrinsic::is_lifetime_marker))
}

fn mark_lifetime(
    editor: &mut Editor,
    at: Position,
    marker: Name,
    slot: Value,
    environment: &dyn Environment,
) {
    let declared = environment.declaration(Symbol::external(marker));
    if declared.is_some_and(|declared| declared.operator.subject.parameters().len() == 2) {
        let whole = editor.integer(Type::I64, -1);
        create_call(editor, at, marker, &[whole, slot], &[]);
    } else {
        create_call(editor, at, marker, &[slot], &[]);
    }
}
