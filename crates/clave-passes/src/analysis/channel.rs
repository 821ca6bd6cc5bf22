//! How structured operations hand values into, around and out of their regions.

use clave_ir::{Block, Body, Definition, Op, Opcode, Value};
use smallvec::SmallVec;

/// Lanes of values that lead from the last operands of some operations to block arguments and
/// results.
///
/// A channel is to a structured operation what edges are to a block. A `While` has two, and the
/// others have one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Channel {
    /// The structured operation.
    pub owner: Op,
    /// The block whose last arguments receive the lanes.
    pub block: Option<Block>,
    /// The index of the block's argument for the first lane.
    pub first_argument: usize,
    /// Whether the owner's results receive the lanes.
    pub has_results: bool,
}

impl Channel {
    /// The channels of `owner`. Only the built-in structured operations have any.
    pub fn all(body: &Body, owner: Op) -> impl Iterator<Item = Self> + use<> {
        let entry = |index| body.first_block(body.regions(owner).get(index));
        let channel = |block, first_argument, has_results| {
            Some(Self { owner, block, first_argument, has_results })
        };
        let channels = match body.opcode(owner) {
            Opcode::If | Opcode::IndexSwitch | Opcode::ExecuteRegion => {
                [channel(None, 0, true), None]
            }
            Opcode::For => [channel(entry(0), 1, true), None],
            Opcode::While => [channel(entry(0), 0, false), channel(entry(1), 0, true)],
            _ => [None, None],
        };
        channels.into_iter().flatten()
    }

    /// The channel that `op` sends into, and the index of its operand for the first lane.
    #[inline]
    pub fn fed_by(body: &Body, op: Op) -> Option<(Self, usize)> {
        let (owner, index, first_operand) = match body.opcode(op) {
            Opcode::For => (op, 0, 3),
            Opcode::While => (op, 0, 0),
            Opcode::Yield => (body.parent_op(op)?, 0, 0),
            Opcode::Condition => (body.parent_op(op)?, 1, 1),
            _ => return None,
        };
        Some((Self::all(body, owner).nth(index)?, first_operand))
    }

    /// The channel and lane that `value` comes out of.
    pub fn behind(body: &Body, value: Value) -> Option<(Self, usize)> {
        match body.definition(value) {
            Definition::Result(op) => {
                Some((Self::all(body, op).last()?, body.results(op).position(value)?))
            }
            Definition::Argument(block, index) => {
                let owner = body.region_parent(body.region_of(block)?);
                let channel =
                    Self::all(body, owner).find(|channel| channel.block == Some(block))?;
                Some((channel, (index as usize).checked_sub(channel.first_argument)?))
            }
            Definition::Constant(_) | Definition::Removed => None,
        }
    }

    /// The operations that send into the channel, each with the index of its operand for the first
    /// lane.
    pub fn senders(self, body: &Body) -> SmallVec<[(Op, usize); 2]> {
        let terminators = body.child_blocks(self.owner).filter_map(|block| body.terminator(block));
        let feeding =
            |op| Self::fed_by(body, op).filter(|fed| fed.0 == self).map(|fed| (op, fed.1));
        std::iter::once(self.owner).chain(terminators).filter_map(feeding).collect()
    }

    /// The values that come out of `lane`.
    pub fn receivers(self, body: &Body, lane: usize) -> impl Iterator<Item = Value> + use<> {
        let argument = self.block.map(|block| body.arguments(block)[self.first_argument + lane]);
        argument.into_iter().chain(self.has_results.then(|| body.results(self.owner).get(lane)))
    }
}
