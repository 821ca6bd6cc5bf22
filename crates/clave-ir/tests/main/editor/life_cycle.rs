//! What the checked methods do, and what they refuse.

use std::ops::ControlFlow;

use clave_ir::{
    Attr, Attributes, Builder, Depth, EditError, Editor, Flags, Mapping, Op, Opcode,
    OperationState, Operator, Order, Position, Type, Walk, key, name,
};

/// A function of `outer { user; inner }` and `exit`, where `user` uses the later `inner` and `exit`
/// uses `outer`.
fn sample() -> (Editor, [Op; 4]) {
    let mut builder = Builder::new(Opcode::Function);
    let region = builder.add_regions(builder.root(), 1).get(0);
    let entry = builder.append_new_block(region);
    let parameter = builder.add_argument(entry, Type::I32);
    let outer = builder.append(entry, Opcode::ExecuteRegion, &[], &[Type::I32]);
    let region = builder.add_regions(outer, 1).get(0);
    let block = builder.append_new_block(region);
    let inner = builder.create(
        Operator::new(Opcode::Add).with_flags(Flags::NO_WRAP),
        &[parameter; 2],
        &[Type::I32],
    );
    let user = builder.append(block, Opcode::Yield, &[builder.result(inner)], &[]);
    builder.place(inner, block);
    let exit = builder.append(entry, Opcode::Return, &[builder.result(outer)], &[]);
    (Editor::new(builder.finish()), [outer, user, inner, exit])
}

#[test]
fn misuse_is_a_typed_error() {
    let (mut editor, [outer, user, inner, exit]) = sample();
    let value = editor.result(outer);
    assert_eq!(editor.erase(outer), Err(EditError::StillUsed { value, user: exit }));
    assert_eq!(editor.erase(editor.root()), Err(EditError::Root));
    assert_eq!(editor.move_to(outer, Position::After(inner)), Err(EditError::InsideItself(outer)));
    assert_eq!(
        editor.move_to(inner, Position::Decorating(exit)),
        Err(EditError::WrongPlace(inner))
    );
    assert_eq!(editor.insert(inner, Position::Before(exit)), Err(EditError::AlreadyPlaced(inner)));
    assert_eq!(
        editor.replace_operand(exit, 1, value),
        Err(EditError::OutOfRange { index: 1, count: 1 })
    );
    assert_eq!(
        editor.replace_op(inner, exit),
        Err(EditError::DifferentResults { old: inner, new: exit })
    );
    editor.detach(outer).unwrap();
    assert_eq!(editor.move_to(outer, Position::Before(exit)), Err(EditError::Detached(outer)));
    assert_eq!(editor.try_finish().unwrap_err(), EditError::StillUsed { value, user: exit });
    editor.drop_all_defined_uses(outer).unwrap();
    editor.erase(outer).unwrap();
    assert_eq!(editor.detach(user), Err(EditError::ErasedOp(user)));
    assert_eq!(editor.replace_operand(exit, 0, value), Err(EditError::ErasedValue(value)));
}

#[test]
fn properties_are_given_or_copied() {
    let (mut editor, [outer, _, inner, _]) = sample();
    let properties = Attributes::EMPTY.with(name!("size"), Attr::int(4));
    let state = || OperationState::new(Opcode::Add);
    let given =
        editor.build(&state().properties(properties).attribute(name!("note"), Attr::UNIT)).unwrap();
    let copied = editor.build(&state().properties_of(given)).unwrap();
    assert_eq!(
        editor.operator(copied).attributes,
        Attributes::EMPTY.with(key::PROPERTIES, properties)
    );
    let copied = editor.build(&state().properties_of(inner)).unwrap();
    assert_eq!(editor.operator(copied).flags, Flags::NO_WRAP);
    assert_eq!(
        editor.build(&state().properties(properties).properties_of(given)),
        Err(EditError::PropertiesTwice)
    );
    assert_eq!(
        editor.build(&state().properties(Attr::UNIT)),
        Err(EditError::PropertiesNotDictionary)
    );
    assert_eq!(
        editor.build(&state().properties_of(outer)),
        Err(EditError::ForeignProperties(outer))
    );
}

#[test]
fn a_copy_maps_later_definitions_and_passes_the_rest_through() {
    let (mut editor, [outer, user, inner, exit]) = sample();
    let mut mapping = Mapping::default();
    let copy = editor.duplicate(outer, Depth::Deep, &mut mapping).unwrap();
    assert_eq!(editor.operands(mapping.ops[&user]), [editor.result(mapping.ops[&inner])]);
    assert_eq!(editor.operands(mapping.ops[&inner]), editor.operands(inner));
    editor.replace_op(outer, copy).unwrap();
    assert!(editor.ops(editor.entry().unwrap()).eq([copy, exit]));
    assert_eq!(editor.operands(exit), [editor.result(copy)]);
}

#[test]
fn walks_skip_and_stop() {
    let (editor, [outer, user, inner, exit]) = sample();
    let root = editor.root();
    let walk = |order, special, answer| {
        let mut seen = Vec::new();
        let end = editor.walk(root, order, |op| {
            seen.push(op);
            if op == special { answer } else { Walk::Advance }
        });
        (seen, end)
    };
    let done = ControlFlow::Continue(());
    assert_eq!(walk(Order::Pre, root, Walk::Advance), (vec![root, outer, user, inner, exit], done));
    assert_eq!(walk(Order::Post, outer, Walk::Skip), (vec![user, inner, outer, exit, root], done));
    assert_eq!(walk(Order::Pre, outer, Walk::Skip), (vec![root, outer, exit], done));
    assert_eq!(
        walk(Order::Post, inner, Walk::Stop),
        (vec![user, inner], ControlFlow::Break(inner))
    );
}

#[test]
fn a_walk_leaves_out_what_its_visitor_erases() {
    let (mut editor, [outer, user, inner, _]) = sample();
    let mut seen = Vec::new();
    let end = editor.walk_mut(outer, Order::Post, |editor, op| {
        seen.push(op);
        editor.discard(inner);
        Walk::Advance
    });
    assert_eq!((seen, end), (vec![user, outer], ControlFlow::Continue(())));
}
