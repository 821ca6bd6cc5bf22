//! Whether a body can be inlined at all, and how much code that makes.
//!
//! The unit of cost is one simple machine instruction.

use clave_ir::{
    Block, Body, Constant, Declaration, Definition, Edge, Flags, Frame, Op, Opcode, Spelling,
    Symbol, Traits, Value, eval, name,
};
use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pointer::slot_size;
use super::{ArgumentSet, Behavior, Facts, Intrinsic};
use crate::Environment;

/// What a call costs besides its arguments: the jump, the frame, and the registers that it
/// clobbers.
pub(crate) const CALL_COST: u32 = 6;
/// The size above which no call is worth inlining, unless it must be.
pub(crate) const LARGEST_CALLEE: u32 = 1200;
/// The most bytes of stack that inlining may add to a caller, which may be recursive.
const LARGEST_FRAME: u64 = 1024;
/// The deepest nesting of inlined calls. It keeps the debug locations of a long chain of wrappers
/// linear in size.
pub(crate) const DEEPEST_NESTING: u8 = 40;

/// What a caller needs to decide on inlining a function, rounded so that few edits change it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct InlineCost {
    /// The cost of the whole body.
    pub size: u32,
    /// Whether the body has no choice of paths.
    pub straight: bool,
    /// The parameters that something would be folded with, were they constants.
    pub foldable: ArgumentSet,
    /// How deep calls have been inlined into each other in the body.
    pub nesting: u8,
}

impl InlineCost {
    pub(super) fn of(body: &Body, frames: &[Frame], environment: &dyn Environment) -> Option<Self> {
        let facts = Behavior::of_attributes(body.operator(body.root()).attributes).facts;
        let entry = body.entry()?;
        let mandatory = facts.contains(Facts::ALWAYS_INLINE);
        if facts.intersects(Facts::NO_INLINE | Facts::UNTOUCHABLE) {
            return None;
        }
        let mut cost = Self { size: 0, straight: true, foldable: ArgumentSet::EMPTY, nesting: 0 };
        let mut frame_size = 0_u64;
        for op in body.all_ops() {
            cost.size = cost.size.saturating_add(op_cost(body, op));
            cost.straight &= !body.opcode(op).is(Traits::STRUCTURED)
                && (body.edges(op).len() < 2 || body.opcode(op) == Opcode::Invoke);
            if body.opcode(op) == Opcode::Alloca {
                let size = if is_static_slot(body, op) {
                    slot_size(body, op, environment.layout())
                } else {
                    None
                };
                frame_size = frame_size.saturating_add(size.unwrap_or(u64::MAX));
            }
            if !mandatory && (cost.size > LARGEST_CALLEE || frame_size > LARGEST_FRAME) {
                return None;
            }
            for &operand in foldable_operands(body, op) {
                if let Definition::Argument(block, index) = body.definition(operand)
                    && block == entry
                {
                    cost.foldable.insert(index as usize);
                }
            }
        }
        let nesting = |frame: &Frame| Some(environment.summary(frame.callee)?.inlining?.nesting);
        cost.nesting =
            frames.iter().map(|frame| nesting(frame).unwrap_or(0) + 1).max().unwrap_or(0);
        cost.size = round(cost.size);
        (cost.nesting < DEEPEST_NESTING && is_inlinable(body, environment.current(), environment))
            .then_some(cost)
    }
}

/// Rounds down to a multiple of 4 that has at most three significant bits.
fn round(size: u32) -> u32 {
    let dropped = (size | 16).ilog2() - 2;
    size >> dropped << dropped
}

fn foldable_operands(body: &Body, op: Op) -> &[Value] {
    match body.opcode(op) {
        Opcode::Call | Opcode::Invoke => &body.operands(op)[..1],
        Opcode::Load | Opcode::Store | Opcode::Return | Opcode::GetElementPtr => &[],
        _ => body.operands(op),
    }
}

/// Whether `op` is a stack slot that is made once per call, with a size that is known.
pub(crate) fn is_static_slot(body: &Body, op: Op) -> bool {
    matches!(body.opcode(op), Opcode::Alloca | Opcode::MemRefAlloca)
        && body.block_of(op) == body.entry()
        && !body.operator(op).flags.contains(Flags::IN_ALLOCA)
        && body.operands(op).iter().all(|&count| body.as_constant(count).is_some())
}

/// Whether `body`, which is that of the function `symbol`, keeps its meaning in another function's
/// frame.
pub(crate) fn is_inlinable(body: &Body, symbol: Symbol, environment: &dyn Environment) -> bool {
    let declaration = Declaration::of(body);
    let is_pinned = |op| {
        let operator = body.operator(op);
        match operator.opcode {
            Opcode::Freeze | Opcode::LandingPad => false,
            Opcode::IndirectBranch => true,
            Opcode::Alloca if operator.flags.intersects(Flags::IN_ALLOCA | Flags::SWIFT_ERROR) => {
                true
            }
            // Only LLVM's own format can save and restore the stack.
            Opcode::Alloca => operator.spelling != Spelling::Default && !is_static_slot(body, op),
            Opcode::MemRefAlloca => !is_static_slot(body, op),
            Opcode::Call | Opcode::Invoke => {
                let pinned = Facts::RETURNS_TWICE | Facts::NO_DUPLICATE;
                operator.flags.contains(Flags::MUST_TAIL)
                    || body.as_call(op).is_some_and(|call| call.symbol == Some(symbol))
                    || Intrinsic::of(body, op).is_some_and(|intrinsic| {
                        intrinsic == Intrinsic::VaStart || intrinsic.is_bound_to_frame()
                    })
                    || Behavior::of_call(body, op, environment).facts.intersects(pinned)
            }
            opcode @ Opcode::Dialect(_) if opcode.is(Traits::TERMINATOR) => {
                body.parent_op(op) == Some(body.root())
            }
            opcode => {
                opcode.is(Traits::UNIQUE | Traits::UNKNOWN | Traits::ISOLATED | Traits::SCOPED)
            }
        }
    };
    declaration.operator.opcode == Opcode::Function
        && declaration.defined
        && !environment.linkage(symbol, body).is_replaceable()
        && !declaration.has(name!("naked"))
        && !declaration.has(name!("presplitcoroutine"))
        && !declaration.has(name!("returns_twice"))
        && body.child_blocks(body.root()).all(|block| body.label(block).is_none())
        && !body.all_ops().any(is_pinned)
}

/// The cost of `op`, without what is nested in it.
pub(crate) fn op_cost(body: &Body, op: Op) -> u32 {
    let operands = body.operands(op);
    match body.opcode(op) {
        Opcode::Return
        | Opcode::Jump
        | Opcode::Unreachable
        | Opcode::Yield
        | Opcode::Constant
        | Opcode::Alloca => 0,
        Opcode::Bitcast
        | Opcode::PointerToInt
        | Opcode::IntToPointer
        | Opcode::Trunc
        | Opcode::Freeze => 0,
        Opcode::ExtractValue | Opcode::InsertValue => 0,
        Opcode::IntCompare
            if body.next_op(op).is_some_and(|next| is_assumption_of(body, next, op)) =>
        {
            0
        }
        Opcode::ZExt | Opcode::SExt
            if body
                .defining_op(operands[0])
                .is_some_and(|source| body.opcode(source) == Opcode::Load) =>
        {
            0
        }
        Opcode::GetElementPtr => {
            operands[1..].iter().any(|&index| body.as_constant(index).is_none()).into()
        }
        Opcode::Switch => (2 * operands.len() as u32).min(operands.len() as u32 + 4),
        Opcode::Call | Opcode::Invoke => match Intrinsic::of(body, op) {
            Some(Intrinsic::MemCopy | Intrinsic::MemMove | Intrinsic::MemSet)
                if body.as_int(operands[3]).is_none() =>
            {
                CALL_COST
            }
            Some(intrinsic) if intrinsic.is_hint() => 0,
            Some(Intrinsic::Expect | Intrinsic::IsConstant | Intrinsic::ObjectSize) => 0,
            Some(Intrinsic::CoroutineHandle) => CALL_COST,
            Some(_) => 1,
            None => CALL_COST + operands.len() as u32 - 1,
        },
        _ => 1,
    }
}

fn is_assumption_of(body: &Body, op: Op, comparison: Op) -> bool {
    body.operands(op).get(1) == Some(&body.result(comparison))
        && Intrinsic::of(body, op) == Some(Intrinsic::Assume)
}

/// What a call site knows about a value.
#[derive(Clone)]
pub(crate) enum Known {
    Constant(Constant),
    /// It points into one of the caller's stack slots, which inlining is likely to turn into
    /// registers.
    Slot,
}

/// Whether what is left of `body` with these arguments costs at most `limit`.
pub(crate) fn fits_when_folded(
    body: &Body,
    arguments: &[Option<Known>],
    limit: u32,
    environment: &dyn Environment,
) -> bool {
    let Some(entry) = body.entry() else { return false };
    let known = body
        .arguments(entry)
        .iter()
        .zip(arguments)
        .filter_map(|(&value, known)| Some((value, known.clone()?)));
    let mut folder = Folder { body, environment, known: known.collect() };
    let mut pending = vec![entry];
    let mut seen = FixedBitSet::with_capacity(body.block_count());
    let mut cost = 0;
    while let Some(block) = pending.pop() {
        for op in body.ops(block).filter(|&op| !folder.folds(op)) {
            cost += op_cost(body, op)
                + body.nested_ops(op).map(|nested| op_cost(body, nested)).sum::<u32>();
        }
        if cost > limit {
            return false;
        }
        let taken = body.terminator(block).and_then(|terminator| folder.taken_edge(terminator));
        let live =
            body.outgoing(block).iter().filter(|&edge| taken.is_none_or(|taken| taken == edge));
        pending.extend(
            live.map(|edge| body.edge_target(edge))
                .filter(|target: &Block| !seen.put(target.index())),
        );
    }
    true
}

struct Folder<'a> {
    body: &'a Body,
    environment: &'a dyn Environment,
    known: FxHashMap<Value, Known>,
}

impl Folder<'_> {
    /// Whether `op` would go away. Takes note of what is known of its result.
    fn folds(&mut self, op: Op) -> bool {
        let body = self.body;
        let operands = body.operands(op);
        if !operands.iter().any(|operand| self.known.contains_key(operand)) {
            return false;
        }
        let is_slot = |value| matches!(self.known.get(&value), Some(Known::Slot));
        let is_constant = |&value: &Value| self.constant(value).is_some();
        let result = match body.opcode(op) {
            Opcode::Load | Opcode::Store => {
                return body.as_access(op).is_some_and(|access| is_slot(access.address));
            }
            Opcode::Branch | Opcode::Switch => return self.taken_edge(op).is_some(),
            Opcode::GetElementPtr if is_slot(operands[0]) => {
                operands[1..].iter().all(is_constant).then_some(Known::Slot)
            }
            _ => self.evaluate(op).map(Known::Constant),
        };
        result.map(|result| self.known.insert(body.result(op), result)).is_some()
    }

    fn evaluate(&self, op: Op) -> Option<Constant> {
        let body = self.body;
        if body.results(op).len() != 1 {
            return None;
        }
        let result = body.result(op);
        let operands: Option<SmallVec<[&Constant; 4]>> =
            body.operands(op).iter().map(|&value| self.constant(value)).collect();
        eval(body.operator(op), &operands?, body.type_of(result), self.environment.layout())
    }

    fn constant(&self, value: Value) -> Option<&Constant> {
        match self.known.get(&value) {
            Some(Known::Constant(constant)) => Some(constant),
            _ => self.body.as_constant(value),
        }
    }

    fn taken_edge(&self, terminator: Op) -> Option<Edge> {
        let (&condition, cases) = self.body.operands(terminator).split_first()?;
        let condition = self.constant(condition)?.as_int()?;
        let index = match self.body.opcode(terminator) {
            Opcode::Branch => condition.is_zero().into(),
            Opcode::Switch => cases
                .iter()
                .position(|&case| self.body.as_int(case) == Some(condition))
                .map_or(0, |case| case + 1),
            _ => return None,
        };
        Some(self.body.edges(terminator).get(index))
    }
}
