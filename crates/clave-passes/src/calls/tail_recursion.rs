//! Turns a function's last calls of itself into a loop.
//!
//! The result of such a call is returned as it is, or after one associative and commutative
//! operation. That operation then moves before the call, onto an accumulator which every return
//! takes in.
//!
//! A call stays if it may reach the function's stack, or if the linker may replace the function.

use clave_ir::{
    Block, Constant, Editor, Flags, Int, Op, Opcode, Operator, Position, Spelling, Type, Value,
    key, name,
};
use smallvec::SmallVec;

use super::tail_calls::retain_stackless;
use crate::Environment;
use crate::analysis::alias::is_about_scopes;
use crate::analysis::{Behavior, Facts, Intrinsic, effects, is_static_slot};

/// How many operations may stand between a call and the end of its block.
const DISTANCE: usize = 16;

/// A call that can become a jump.
struct Recursion {
    call: Op,
    /// The operation that is applied to its result.
    combiner: Option<Op>,
}

/// Runs the pass.
pub fn eliminate_tail_recursion(editor: &mut Editor, environment: &dyn Environment) {
    let own = environment.current();
    if !editor.constants().iter().any(|constant| constant.as_symbol() == Some(own))
        || !may_loop(editor, environment)
    {
        return;
    }
    let blocks = editor.child_blocks(editor.root());
    let mut recursions: Vec<Recursion> =
        blocks.filter_map(|block| Recursion::ending(editor, block, environment)).collect();
    let mut calls = recursions.iter().map(|recursion| recursion.call).collect();
    retain_stackless(editor, &mut calls, environment);
    recursions.retain(|recursion| calls.contains(&recursion.call));
    let opcode =
        recursions.iter().find_map(|recursion| recursion.combiner).map(|op| editor.opcode(op));
    recursions
        .retain(|recursion| recursion.combiner.is_none_or(|op| Some(editor.opcode(op)) == opcode));
    if recursions.is_empty() {
        return;
    }
    let header = open_loop(editor);
    let accumulator = opcode.map(|opcode| Accumulator::new(editor, header, opcode));
    for recursion in &recursions {
        recursion.replace(editor, header, accumulator);
    }
    for op in editor.all_ops().collect::<Vec<Op>>() {
        if let Some(accumulator) = accumulator
            && editor.opcode(op) == Opcode::Return
        {
            let total = accumulator.with(editor, op, editor.operands(op)[0]);
            editor.set_operand(op, 0, total);
        }
        // What held within one call does not hold from one round to the next.
        let operator = *editor.operator(op);
        let attributes = operator.attributes.filter(|key, _| !is_about_scopes(key));
        editor.set_operator(op, Operator { attributes, ..operator });
    }
}

fn may_loop(editor: &Editor, environment: &dyn Environment) -> bool {
    let root = editor.operator(editor.root());
    let forbidden = root.attributes.of_function().get(name!("\"disable-tail-calls"));
    let is_obstacle = |op| {
        editor.opcode(op) == Opcode::Alloca && !is_static_slot(editor, op)
            || matches!(editor.opcode(op), Opcode::MemRefAlloca | Opcode::Dialect(_))
            || editor.operator(op).flags.contains(Flags::MUST_TAIL)
    };
    let is_special = |index| root.attributes.of_argument(index).has(name!("swifterror"));
    root.opcode == Opcode::Function
        && root.spelling == Spelling::Default
        && root.subject.parameters().iter().all(|ty| ty.is_mergeable())
        && !(0..root.subject.parameters().len()).any(is_special)
        && forbidden.and_then(|value| value.as_name()).is_none_or(|value| value.bytes() != b"true")
        && !environment.linkage(environment.current(), editor).is_replaceable()
        && !Behavior::facts_of(editor).contains(Facts::INSTRUMENTED)
        && !editor.all_ops().any(is_obstacle)
}

impl Recursion {
    /// The call of the function itself whose result `block` returns.
    fn ending(editor: &Editor, block: Block, environment: &dyn Environment) -> Option<Self> {
        let terminator = editor.terminator(block)?;
        let returned = returned_by(editor, terminator)?;
        let is_idle = |op| {
            effects(editor, op, environment).is_empty()
                || Intrinsic::of(editor, op) == Some(Intrinsic::LifetimeEnd)
        };
        let is_own =
            |op| editor.as_call(op).is_some_and(|call| call.symbol == Some(environment.current()));
        let call = editor
            .ops_reversed(block)
            .skip(1)
            .take(DISTANCE)
            .find(|&op| is_own(op) || !is_idle(op))?;
        let operator = editor.operator(call);
        let root = editor.operator(editor.root());
        if !is_own(call)
            || operator.subject != root.subject
            || operator.flags.intersects(Flags::BUNDLES | Flags::NO_TAIL)
            || operator.attributes.get(key::CONVENTION) != root.attributes.get(key::CONVENTION)
        {
            return None;
        }
        let is_returned = |op| {
            editor.results(op).iter().eq(returned.iter().copied())
                && editor
                    .results(op)
                    .iter()
                    .all(|result| editor.users(result).all(|user| user == terminator))
        };
        if is_returned(call) {
            return Some(Self { call, combiner: None });
        }
        let &[_] = &returned[..] else { return None };
        let combiner = editor.user_op(editor.single_use(editor.result(call))?);
        let accumulates =
            identity(editor.opcode(combiner), editor.type_of(editor.result(call))).is_some();
        (accumulates && is_returned(combiner)).then_some(Self { call, combiner: Some(combiner) })
    }

    fn replace(&self, editor: &mut Editor, header: Block, accumulator: Option<Accumulator>) {
        let block = editor.block_of(self.call).expect("a call stands in a block");
        let terminator = editor.terminator(block).expect("a block ends in a terminator");
        let mut arguments = editor.operands(self.call)[1..].to_vec();
        if let Some(accumulator) = accumulator {
            arguments.push(match self.combiner {
                Some(combiner) => {
                    let operands = editor.operands(combiner);
                    let term = operands[usize::from(operands[0] == editor.result(self.call))];
                    accumulator.with(editor, terminator, term)
                }
                None => accumulator.value,
            });
        }
        let jump = editor.jump(block, header, &arguments);
        editor.locate_like(jump, self.call);
        for op in [Some(terminator), self.combiner, Some(self.call)].into_iter().flatten() {
            editor.discard(op);
        }
    }
}

/// What the function returns after `terminator`, if nothing else happens before that.
fn returned_by(editor: &Editor, terminator: Op) -> Option<SmallVec<[Value; 2]>> {
    if editor.opcode(terminator) == Opcode::Return {
        return Some(editor.operands(terminator).into());
    }
    if editor.opcode(terminator) != Opcode::Jump {
        return None;
    }
    let edge = editor.edges(terminator).get(0);
    let target = editor.edge_target(edge);
    let exit = editor
        .ops(target)
        .take(DISTANCE)
        .find(|&op| Intrinsic::of(editor, op) != Some(Intrinsic::LifetimeEnd))?;
    let given = |value: &Value| match editor.arguments(target).iter().position(|it| it == value) {
        Some(index) => editor.edge_arguments(edge)[index],
        None => *value,
    };
    (editor.opcode(exit) == Opcode::Return)
        .then(|| editor.operands(exit).iter().map(given).collect())
}

/// Moves all but the slots of the entry block to one whose arguments stand for the parameters.
fn open_loop(editor: &mut Editor) -> Block {
    let entry = editor.entry().expect("the function has code");
    let header = editor.split_block(editor.first_op(entry).expect("a block has a terminator"));
    for op in editor.ops(header).collect::<Vec<Op>>() {
        if editor.opcode(op) == Opcode::Alloca {
            editor.place(op, Position::End(entry));
        }
    }
    let parameters = editor.arguments(entry).to_vec();
    for &parameter in &parameters {
        let argument = editor.add_bare_argument(header, editor.type_of(parameter));
        editor.name_like(argument, parameter);
        editor.replace_all_uses(parameter, argument);
    }
    editor.jump(entry, header, &parameters);
    header
}

/// What the calls so far still have to apply to the result.
#[derive(Clone, Copy)]
struct Accumulator {
    opcode: Opcode,
    value: Value,
}

impl Accumulator {
    fn new(editor: &mut Editor, header: Block, opcode: Opcode) -> Self {
        let ty = editor.operator(editor.root()).subject.results()[0];
        let start = editor.constant(identity(opcode, ty).expect("only such operations accumulate"));
        Self { opcode, value: editor.add_argument(header, ty, |_, _| start) }
    }

    /// The accumulator with `term`, computed before `op`. In the new order it may overflow.
    fn with(self, editor: &mut Editor, op: Op, term: Value) -> Value {
        editor.compute(Position::Before(op), self.opcode, &[self.value, term], editor.type_of(term))
    }
}

/// The operand that changes nothing, if `opcode` can accumulate.
fn identity(opcode: Opcode, ty: Type) -> Option<Constant> {
    let width = ty.int_width()?;
    Some(Constant::int(
        ty,
        match opcode {
            Opcode::Add | Opcode::Or | Opcode::Xor | Opcode::UMax => Int::zero(width),
            Opcode::Mul => Int::from_u64(width, 1),
            Opcode::And | Opcode::UMin => Int::ones(width),
            Opcode::SMax => Int::signed_min(width),
            Opcode::SMin => Int::signed_max(width),
            _ => return None,
        },
    ))
}
