//! Where control goes from an operation and what it carries there, for branches and structured
//! regions alike.

use clave_ir::{Block, Body, Edge, Op, Opcode, Value};
use smallvec::{SmallVec, smallvec};

/// One way on from an operation.
#[derive(Clone, Copy)]
pub(crate) struct Link<'a> {
    pub target: Target,
    pub arguments: &'a [Value],
    /// The edge, unless the link enters or leaves a region.
    pub edge: Option<Edge>,
}

impl<'a> Link<'a> {
    pub(super) fn along(body: &'a Body, edge: Edge) -> Self {
        Self {
            target: Target::Block(body.edge_target(edge)),
            arguments: body.edge_arguments(edge),
            edge: Some(edge),
        }
    }
}

/// Where a [`Link`] leads.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Target {
    /// The start of a block.
    Block(Block),
    /// The point just after a structured operation.
    After(Op),
}

impl Target {
    /// The values that receive a link's arguments. A loop's counter is not among them.
    pub(crate) fn receivers(self, body: &Body) -> SmallVec<[Value; 4]> {
        match self {
            Self::After(op) => body.results(op).iter().collect(),
            Self::Block(block) => {
                let owner =
                    body.region_of(block).map(|region| body.opcode(body.region_parent(region)));
                body.arguments(block)
                    .iter()
                    .copied()
                    .skip(usize::from(owner == Some(Opcode::For)))
                    .collect()
            }
        }
    }
}

/// The ways on from `op`. An operation that only goes on to the next has none. The body need not be
/// well formed.
pub(crate) fn links(body: &Body, op: Op) -> SmallVec<[Link<'_>; 2]> {
    let opcode = body.opcode(op);
    if !is_transparent(body, op) && !matches!(opcode, Opcode::Yield | Opcode::Condition) {
        return body.edges(op).iter().map(|edge| Link::along(body, edge)).collect();
    }
    let entry = |owner: Op, index: usize| {
        let block =
            body.regions(owner).iter().nth(index).and_then(|region| body.first_block(region));
        block.map_or(Target::After(owner), Target::Block)
    };
    let parent = body.parent_op(op).filter(|&parent| is_transparent(body, parent));
    let (targets, control): (SmallVec<[Target; 2]>, usize) = match (opcode, parent) {
        (Opcode::For, _) => (smallvec![entry(op, 0), Target::After(op)], 3),
        (Opcode::While, _) => (smallvec![entry(op, 0)], 0),
        (Opcode::Condition, Some(parent)) => {
            (smallvec![entry(parent, 1), Target::After(parent)], 1)
        }
        (Opcode::Yield, Some(parent)) => match body.opcode(parent) {
            Opcode::For => (smallvec![entry(parent, 0), Target::After(parent)], 0),
            Opcode::While => (smallvec![entry(parent, 0)], 0),
            _ => (smallvec![Target::After(parent)], 0),
        },
        (Opcode::If | Opcode::IndexSwitch | Opcode::ExecuteRegion, _) => {
            ((0..body.regions(op).len()).map(|index| entry(op, index)).collect(), usize::MAX)
        }
        _ => return SmallVec::new(),
    };
    let arguments = body.operands(op).get(control..).unwrap_or_default();
    targets.into_iter().map(|target| Link { target, arguments, edge: None }).collect()
}

/// Whether [`links`] knows how control runs through the regions of `op`.
pub(super) fn is_transparent(body: &Body, op: Op) -> bool {
    matches!(
        body.opcode(op),
        Opcode::If | Opcode::IndexSwitch | Opcode::ExecuteRegion | Opcode::For | Opcode::While
    )
}
