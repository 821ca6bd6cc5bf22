//! Applies an operation to each input of a select or a block argument, where it will fold.
//!
//! `icmp ne (phi 0, 1, zext %c), 0` becomes `phi false, true, %c`, which jump threading can see
//! through.

use clave_ir::{
    Block, Constant, Definition, DominatorTree, Edge, Editor, Opcode, Position, Predicate, Shape,
    Type, Value, eval,
};
use smallvec::SmallVec;

use crate::analysis::{Intrinsic, has_plain_arguments, is_non_null, is_safe_to_speculate};
use crate::rewrite::erase_if_unused;
use crate::rules::Site;

/// The most edges and arguments that a block may have, since replacing an argument takes time for
/// all of them.
const MAX_EDGES: usize = 32;
const MAX_ARGUMENTS: usize = 32;

/// What becomes of the site's operation on one input.
enum Outcome {
    Constant(Constant),
    /// It undoes what made the input, or is decided by it.
    Cancels,
    Stays,
}

/// The site's operation, moved into the choice that is its only variable operand.
pub(super) fn distribute(at: &mut Site<'_>, dominators: Option<&DominatorTree>) -> Option<Value> {
    let (&choice, rest) = at.editor.operands(at.op).split_first()?;
    let opcode = at.editor.opcode(at.op);
    let qualifies = |at: &Site<'_>| {
        (opcode == Opcode::ExtractValue || opcode.info().shape != Shape::Special && at.is_scalar())
            && rest.iter().all(|&operand| at.editor.as_constant(operand).is_some())
            && is_safe_to_speculate(at.editor, at.op, at.environment)
    };
    match at.editor.definition(choice) {
        Definition::Result(select)
            if at.editor.opcode(select) == Opcode::Select && qualifies(at) =>
        {
            let &[condition, if_true, if_false] = at.editor.operands(select) else { return None };
            over_select(at, choice, condition, [if_true, if_false])
        }
        Definition::Argument(block, index) if !at.editor.is_entry(block) && qualifies(at) => {
            over_edges(at, block, index as usize, dominators?)
        }
        _ => None,
    }
}

fn over_select(
    at: &mut Site<'_>,
    select: Value,
    condition: Value,
    arms: [Value; 2],
) -> Option<Value> {
    let outcomes = arms.map(|arm| outcome(at, arm));
    let is_shared = at.editor.single_use(select).is_none();
    let is_comparison = at.editor.opcode(at.op) == Opcode::IntCompare;
    let pays = match &outcomes {
        [Outcome::Stays, Outcome::Stays] => false,
        [Outcome::Stays, _] | [_, Outcome::Stays] => is_comparison && !is_shared,
        [Outcome::Constant(_), Outcome::Constant(_)] => true,
        _ => is_comparison || !is_shared,
    };
    if !pays || at.editor.type_of(condition) != Type::I1 {
        return None;
    }
    let here = Position::Before(at.op);
    let [first, second] = outcomes;
    let operands = [condition, apply(at, arms[0], first, here), apply(at, arms[1], second, here)];
    Some(at.create(Opcode::Select.into(), &operands, at.ty))
}

fn over_edges(
    at: &mut Site<'_>,
    block: Block,
    index: usize,
    dominators: &DominatorTree,
) -> Option<Value> {
    let argument = at.editor.arguments(block)[index];
    let is_shared = at.editor.single_use(argument).is_none();
    let splits = at.editor.opcode(at.op) == Opcode::ExtractValue;
    if is_shared && !splits || at.editor.arguments(block).len() > MAX_ARGUMENTS {
        return common_constant(at, block, index).map(|constant| at.editor.constant(constant));
    }
    // One copy may stay, if it runs no more often than the original did.
    let mut spare = !is_shared && at.editor.block_of(at.op) == Some(block);
    let mut plan: SmallVec<[(Edge, Value, Outcome); 4]> = SmallVec::new();
    for edge in at.editor.incoming(block) {
        if plan.len() == MAX_EDGES {
            return None;
        }
        let input = *at.editor.edge_arguments(edge).get(index)?;
        let outcome = outcome(at, input);
        let terminator = at.editor.edge_source(edge);
        let can_compute = |opcodes: &[Opcode]| {
            let source = at.editor.edge_source_block(edge);
            opcodes.contains(&at.editor.opcode(terminator))
                && dominators.is_reachable(source)
                && !dominators.dominates(block, source)
                && at.editor.successors(source).filter(|&target| target == block).count() == 1
        };
        let is_possible = match outcome {
            Outcome::Constant(_) => true,
            Outcome::Cancels => can_compute(&[Opcode::Jump, Opcode::Branch]),
            Outcome::Stays => std::mem::take(&mut spare) && can_compute(&[Opcode::Jump]),
        };
        if !is_possible {
            return None;
        }
        plan.push((edge, input, outcome));
    }
    if plan.len() < 2 || !has_plain_arguments(at.editor, block) {
        return None;
    }
    let result = at.editor.add_bare_argument(block, at.ty);
    let inputs: SmallVec<[Value; 4]> = plan.iter().map(|step| step.1).collect();
    for (edge, input, outcome) in plan {
        let value = apply(at, input, outcome, Position::Before(at.editor.edge_source(edge)));
        at.editor.push_edge_argument(edge, value);
    }
    if !is_shared {
        at.editor.retain_arguments(block, |_, other| other != argument);
        for input in inputs {
            erase_if_unused(at.editor, input, at.environment);
        }
    }
    Some(result)
}

/// The one constant that the site's operation gives on every input of an argument.
fn common_constant(at: &Site<'_>, block: Block, index: usize) -> Option<Constant> {
    let mut common = None;
    for (nth, edge) in at.editor.incoming(block).enumerate() {
        if nth == MAX_EDGES {
            return None;
        }
        let input = *at.editor.edge_arguments(edge).get(index)?;
        let Outcome::Constant(constant) = outcome(at, input) else { return None };
        if *common.get_or_insert_with(|| constant.clone()) != constant {
            return None;
        }
    }
    if has_plain_arguments(at.editor, block) { common } else { None }
}

fn outcome(at: &Site<'_>, input: Value) -> Outcome {
    let operator = at.editor.operator(at.op);
    let rest = &at.editor.operands(at.op)[1..];
    if at.editor.as_constant(input).is_some() {
        let operands = std::iter::once(&input)
            .chain(rest)
            .filter_map(|&operand| at.editor.as_constant(operand));
        let folded =
            eval(operator, &operands.collect::<SmallVec<[_; 3]>>(), at.ty, at.environment.layout());
        if let Some(constant) = folded {
            return Outcome::Constant(constant);
        }
    }
    let source =
        at.editor.defining_op(input).map(|op| (at.editor.opcode(op), at.editor.operands(op)));
    match (operator.opcode, source) {
        (Opcode::Trunc | Opcode::IntCompare, Some((Opcode::ZExt, &[narrow])))
            if at.fits(narrow) =>
        {
            Outcome::Cancels
        }
        (Opcode::ExtractValue, Some((Opcode::InsertValue, _))) => Outcome::Cancels,
        (Opcode::IntCompare, Some((Opcode::Select, [_, arms @ ..])))
            if arms.iter().all(|&arm| at.editor.as_int(arm).is_some()) =>
        {
            Outcome::Cancels
        }
        (Opcode::IntCompare, Some((Opcode::Call, _))) if is_lone_ordering(at.editor, input) => {
            Outcome::Cancels
        }
        (Opcode::IntCompare, _) => {
            let tests_null = at.editor.as_constant(rest[0]).is_some_and(Constant::is_zero);
            match operator.predicate.filter(|predicate| predicate.is_equality()) {
                Some(predicate) if tests_null && is_non_null(at.editor, input, at.environment) => {
                    Outcome::Constant(Constant::bool(predicate == Predicate::Ne))
                }
                _ => Outcome::Stays,
            }
        }
        _ => Outcome::Stays,
    }
}

/// Whether `value` is a three-way comparison that nothing else uses.
fn is_lone_ordering(editor: &Editor, value: Value) -> bool {
    let intrinsic = editor
        .single_use(value)
        .and(editor.defining_op(value))
        .and_then(|op| Intrinsic::of(editor, op));
    matches!(intrinsic, Some(Intrinsic::SignedCompare | Intrinsic::UnsignedCompare))
}

/// The result of the site's operation on `input`.
fn apply(at: &mut Site<'_>, input: Value, outcome: Outcome, position: Position) -> Value {
    if let Outcome::Constant(constant) = outcome {
        return at.editor.constant(constant);
    }
    let mut operands: SmallVec<[Value; 3]> = at.editor.operands(at.op).into();
    operands[0] = input;
    at.editor.compute(position, *at.editor.operator(at.op), &operands, at.ty)
}
