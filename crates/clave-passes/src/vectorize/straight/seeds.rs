//! Where trees start: stores to neighbouring addresses, and sums of many alike values.

use clave_ir::{Block, Definition, Editor, Flags, Op, Opcode, Operator, Traits, Type, Value};
use smallvec::SmallVec;

use super::Packer;
use crate::Environment;
use crate::analysis::pointer::Address;
use crate::vectorize::machine::lane_bits;

/// The fewest and the most values of a sum.
const FEWEST_SUMMANDS: usize = 4;
const MOST_SUMMANDS: usize = 64;
/// The most runs of stores that are open at a time.
const MOST_GROUPS: usize = 16;

pub(super) enum Seed {
    /// From the lowest address up.
    Stores(Vec<Op>),
    /// The result of `root` is all `lanes` and `others`, combined in any order. `links` do that
    /// now.
    Sum { root: Op, operator: Operator, links: Vec<Op>, lanes: Vec<Value>, others: Vec<Value> },
}

impl Seed {
    /// The bundle that its tree computes.
    pub fn values(&self, editor: &Editor) -> Vec<Value> {
        match self {
            Self::Stores(stores) => stores.iter().map(|&store| editor.operands(store)[0]).collect(),
            Self::Sum { lanes, .. } => lanes.clone(),
        }
    }

    /// The operations that it replaces.
    pub fn ops(&self) -> &[Op] {
        let (Self::Stores(ops) | Self::Sum { links: ops, .. }) = self;
        ops
    }
}

/// The runs of neighbouring stores in `block`, and the last operations of its sums.
pub(super) fn find(
    editor: &Editor,
    block: Block,
    environment: &dyn Environment,
) -> (Vec<Vec<Op>>, Vec<Op>) {
    let mut stores = SmallVec::<[Op; 16]>::new();
    let mut sums = Vec::new();
    for op in editor.ops(block) {
        if editor.opcode(op) == Opcode::Store {
            if is_worth_storing(editor, op, environment) {
                stores.push(op);
            }
        } else if is_link(editor, op)
            && editor.operands(op).iter().any(|&operand| link_behind(editor, operand, op).is_some())
            && !editor
                .users(editor.result(op))
                .any(|user| link_behind(editor, editor.result(op), user).is_some())
        {
            sums.push(op);
        }
    }
    let runs = if stores.len() > 1 { runs_of(editor, &stores, environment) } else { Vec::new() };
    (runs, sums)
}

/// The back end joins stores of constants by itself.
fn is_worth_storing(editor: &Editor, store: Op, environment: &dyn Environment) -> bool {
    let value = editor.operands(store)[0];
    editor.operator(store).is_plain()
        && editor.as_constant(value).is_none()
        && lane_bits(editor.type_of(value), environment).is_some()
}

fn runs_of(editor: &Editor, stores: &[Op], environment: &dyn Environment) -> Vec<Vec<Op>> {
    let type_of = |store| editor.type_of(editor.operands(store)[0]);
    let mut groups: Vec<Vec<(Address, Op)>> = Vec::new();
    for &store in stores {
        let address = Address::of(editor, editor.operands(store)[1], environment.layout());
        let fits = |group: &&mut Vec<(Address, Op)>| {
            address.distance_from(&group[0].0).is_some() && type_of(group[0].1) == type_of(store)
        };
        match groups.iter_mut().rev().take(MOST_GROUPS).find(fits) {
            Some(group) => group.push((address, store)),
            None => groups.push(vec![(address, store)]),
        }
    }
    let mut runs = Vec::new();
    for mut group in groups {
        let size = environment.layout().store_size(type_of(group[0].1)).unwrap_or(0) as i64;
        group.sort_by_key(|member| member.0.offset);
        for run in group.chunk_by(|low, high| high.0.distance_from(&low.0) == Some(size)) {
            if run.len() > 1 {
                runs.push(run.iter().map(|member| member.1).collect());
            }
        }
    }
    runs
}

/// Whether the order in which `op` and its like combine values does not matter.
fn is_link(editor: &Editor, op: Op) -> bool {
    let operator = editor.operator(op);
    match operator.opcode {
        Opcode::FAdd | Opcode::FMul => operator.flags.contains(Flags::REASSOCIATE),
        Opcode::Dialect(_) => false,
        opcode => opcode.is(Traits::ASSOCIATIVE),
    }
}

/// The operation that computes `value` only for `user`, as a part of the same sum.
fn link_behind(editor: &Editor, value: Value, user: Op) -> Option<Op> {
    let op = editor.defining_op(value)?;
    let is_alike =
        editor.opcode(op) == editor.opcode(user) && is_link(editor, op) && is_link(editor, user);
    let is_private =
        || editor.block_of(op) == editor.block_of(user) && editor.single_use(value).is_some();
    (is_alike && is_private()).then_some(op)
}

/// The sum that ends in `root`, with its largest set of alike values as lanes.
pub(super) fn sum_at(editor: &Editor, root: Op, packer: &mut Packer<'_>) -> Option<Seed> {
    if editor.is_erased(root) {
        return None;
    }
    let opcode = editor.opcode(root);
    let ty = editor.type_of(editor.result(root));
    if ty != Type::I1 || !matches!(opcode, Opcode::And | Opcode::Or) {
        lane_bits(ty, packer.environment)?;
    }
    let mut links = vec![root];
    let mut summands = Vec::new();
    let mut flags = Flags::FAST;
    let mut done = 0;
    while let Some(&link) = links.get(done) {
        done += 1;
        flags &= editor.operator(link).flags;
        for &operand in editor.operands(link) {
            match link_behind(editor, operand, link) {
                Some(inner) if links.len() < MOST_SUMMANDS => links.push(inner),
                _ => summands.push(operand),
            }
        }
    }
    if summands.len() < FEWEST_SUMMANDS {
        return None;
    }
    let kind = |value| {
        (editor.defining_block(value), editor.defining_op(value).map(|op| editor.opcode(op)))
    };
    let count_alike =
        |&value: &Value| summands.iter().filter(|&&it| kind(it) == kind(value)).count();
    let commonest = summands.iter().copied().max_by_key(count_alike)?;
    let (mut lanes, mut others): (Vec<Value>, Vec<Value>) =
        summands.iter().partition(|&&value| kind(value) == kind(commonest));
    // The back end makes one wide load of bytes that are put together.
    let assembles_bytes = opcode == Opcode::Or && kind(commonest).1 == Some(Opcode::Shl);
    if lanes.len() < FEWEST_SUMMANDS || assembles_bytes {
        return None;
    }
    lanes.sort_by_key(|&value| match editor.definition(value) {
        Definition::Result(op) => packer.position(editor, op),
        Definition::Argument(_, index) => index,
        Definition::Constant(_) | Definition::Removed => 0,
    });
    others.extend(lanes.drain(1 << lanes.len().ilog2()..));
    let operator = Operator::new(opcode).with_flags(flags);
    Some(Seed::Sum { root, operator, links, lanes, others })
}
