//! Switches on a select or a three-way comparison, as tests of what those were computed from.
//!
//! Rust matches on an enum whose tag lies in a niche, and on an `Ordering`, in these ways.

use clave_ir::{
    Block, BlockPosition, Constant, Edge, Editor, Op, Opcode, Operator, Position, Predicate,
    Spelling, Type, Value, key,
};

use crate::Environment;
use crate::analysis::{Bits, Comparison, Intrinsic, chosen_way, edges_agree};
use crate::rewrite::erase_if_unused;

/// Where an edge goes, with its arguments.
type Destination = (Block, Vec<Value>);

pub(super) fn look_through_selectors(editor: &mut Editor, environment: &dyn Environment) {
    for block in (0..editor.block_count() as u32).map(Block::from_u32) {
        let Some(switch) =
            editor.terminator(block).filter(|&op| editor.opcode(op) == Opcode::Switch)
        else {
            continue;
        };
        let operator = editor.operator(switch);
        let selector = editor.operands(switch)[0];
        if operator.spelling != Spelling::Default || operator.attributes.has(key::LOOP) {
            continue;
        }
        let Some(source) = editor.defining_op(selector) else { continue };
        let replaced = match (editor.opcode(source), Intrinsic::of(editor, source)) {
            (Opcode::Select, _) => past_select(editor, switch, source),
            (_, Some(Intrinsic::SignedCompare)) => {
                past_ordering(editor, switch, source, Predicate::Slt)
            }
            (_, Some(Intrinsic::UnsignedCompare)) => {
                past_ordering(editor, switch, source, Predicate::Ult)
            }
            _ => None,
        };
        if replaced.is_some() {
            editor.discard(switch);
            erase_if_unused(editor, selector, environment);
        }
    }
}

/// Puts a terminator before `switch` that needs no `select` with a constant arm.
fn past_select(editor: &mut Editor, switch: Op, select: Op) -> Option<Op> {
    let &[condition, if_true, if_false] = editor.operands(select) else { return None };
    let here = Position::Before(switch);
    let fixed = [if_true, if_false].map(|arm| taken_for(editor, switch, editor.as_constant(arm)?));
    let (variable, outcome, other) = match fixed {
        [Some(first), Some(second)] => {
            let destinations = [first, second].map(|edge| destination(editor, edge));
            return Some(terminate(editor, here, Opcode::Branch, &[condition], &destinations));
        }
        [None, Some(edge)] => (if_true, true, edge),
        [Some(edge), None] => (if_false, false, edge),
        [None, None] => return None,
    };
    // The condition must be a test of the variable, so that each case shows which arm is chosen.
    let test = Comparison::of(editor, condition)?;
    let bound = Bits::of(editor, test.right)?;
    let widens_it = |op| editor.opcode(op) == Opcode::ZExt && editor.operands(op)[0] == test.left;
    let default = editor.edges(switch).get(0);
    let is_impossible = editor
        .first_op(editor.edge_target(default))
        .is_some_and(|op| editor.opcode(op) == Opcode::Unreachable);
    if variable != test.left && !editor.defining_op(variable).is_some_and(widens_it)
        || !is_impossible && !edges_agree(editor, default, other)
    {
        return None;
    }
    let mut operands = vec![variable];
    let mut destinations = vec![destination(editor, other)];
    for (&case, edge) in editor.operands(switch).iter().zip(editor.edges(switch)).skip(1) {
        if Bits::of(editor, case)?.resize_unsigned(bound.width()).is(test.predicate, bound)
            == outcome
        {
            operands.push(case);
            destinations.push(destination(editor, edge));
        }
    }
    Some(terminate(editor, here, Opcode::Switch, &operands, &destinations))
}

/// Puts a test for less before `switch`, and one for equal into a block after it.
fn past_ordering(editor: &mut Editor, switch: Op, ordering: Op, less: Predicate) -> Option<Op> {
    let &[_, left, right] = editor.operands(ordering) else { return None };
    let ty = editor.type_of(editor.result(ordering));
    let way = |order| {
        Some(destination(editor, taken_for(editor, switch, &Constant::integer(ty, order))?))
    };
    let [if_less, if_equal, if_greater] = [way(-1)?, way(0)?, way(1)?];
    let rest = editor.create_block(BlockPosition::After(editor.block_of(switch)?));
    let here = Position::Before(switch);
    let [is_less, is_equal] = [less, Predicate::Eq].map(|predicate| {
        editor.compute(here, Operator::compare(predicate), &[left, right], Type::I1)
    });
    let second = terminate(editor, here, Opcode::Branch, &[is_equal], &[if_equal, if_greater]);
    editor.place(editor.defining_op(is_equal)?, Position::End(rest));
    editor.place(second, Position::End(rest));
    Some(terminate(editor, here, Opcode::Branch, &[is_less], &[if_less, (rest, Vec::new())]))
}

fn taken_for(editor: &Editor, switch: Op, selector: &Constant) -> Option<Edge> {
    Some(editor.edges(switch).get(chosen_way(editor, switch, selector)?))
}

fn destination(editor: &Editor, edge: Edge) -> Destination {
    (editor.edge_target(edge), editor.edge_arguments(edge).to_vec())
}

fn terminate(
    editor: &mut Editor,
    at: Position,
    opcode: Opcode,
    operands: &[Value],
    destinations: &[Destination],
) -> Op {
    let terminator = editor.create(at, opcode, operands, &[]);
    let successors: Vec<(Block, &[Value])> =
        destinations.iter().map(|(block, arguments)| (*block, &arguments[..])).collect();
    editor.set_successors(terminator, &successors);
    terminator
}
