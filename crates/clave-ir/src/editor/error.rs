//! The ways to misuse an editor, and the checks that find them before anything has changed.

use cranelift_entity::EntityRef;

use super::{Editor, Position};
use crate::body::Parent;
use crate::{Block, Definition, Op, Opcode, Region, Traits, Value};

/// Why a checked edit was refused. The body is then exactly as it was.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
pub enum EditError {
    /// The operation has been erased, or belongs to another body.
    #[error("{0} has been erased")]
    ErasedOp(Op),
    /// What defined the value has been erased, or belongs to another body.
    #[error("the definition of {0} has been erased")]
    ErasedValue(Value),
    /// The block has been erased, or belongs to another body.
    #[error("{0} has been erased")]
    ErasedBlock(Block),
    /// The region's operation has been erased, or belongs to another body.
    #[error("the operation of {0} has been erased")]
    ErasedRegion(Region),
    /// The root stands in no block, and cannot be moved or erased.
    #[error("the root of a body stays where it is")]
    Root,
    /// The operation stands nowhere, so it cannot be moved or have a neighbour.
    #[error("{0} is detached; insert it first")]
    Detached(Op),
    /// The operation stands somewhere, so it cannot be inserted.
    #[error("{0} has a place already; move it instead")]
    AlreadyPlaced(Op),
    /// The operation would contain itself.
    #[error("{0} cannot go inside itself")]
    InsideItself(Op),
    /// A decoration would stand in a block or out of order, or another operation among decorations.
    #[error("{0} is not of the kind that can stand there")]
    WrongPlace(Op),
    /// A value that would go is still used.
    #[error("{value} is still used by {user}")]
    StillUsed {
        /// The value.
        value: Value,
        /// One of its users.
        user: Op,
    },
    /// A block that would go is still a successor.
    #[error("{block} is still a successor of {user}")]
    StillTargeted {
        /// The block.
        block: Block,
        /// One of the terminators that lead to it.
        user: Op,
    },
    /// There is no such operand or successor.
    #[error("index {index} is out of range, since there are {count}")]
    OutOfRange {
        /// The index that was given.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// A replacement has other results than what it replaces.
    #[error("{new} cannot replace {old}, because their results differ in number or type")]
    DifferentResults {
        /// The operation to replace.
        old: Op,
        /// The replacement.
        new: Op,
    },
    /// A state both gives properties and copies them.
    #[error("properties can be given or copied, but not both")]
    PropertiesTwice,
    /// A state's properties are no dictionary.
    #[error("properties must be a dictionary")]
    PropertiesNotDictionary,
    /// A state copies the properties of another kind of operation.
    #[error("{0} has another opcode, so its properties do not fit")]
    ForeignProperties(Op),
    /// A state moves in one region twice.
    #[error("{0} can be moved in only once")]
    RegionTwice(Region),
}

impl Editor {
    pub(super) fn check_op(&self, op: Op) -> Result<(), EditError> {
        require(op.index() < self.op_count() && !self.is_erased(op), EditError::ErasedOp(op))
    }

    pub(super) fn check_block(&self, block: Block) -> Result<(), EditError> {
        require(
            block.index() < self.block_count() && self.region_of(block).is_some(),
            EditError::ErasedBlock(block),
        )
    }

    pub(super) fn check_region(&self, region: Region) -> Result<(), EditError> {
        let live =
            region.index() < self.region_count() && !self.is_erased(self.region_parent(region));
        require(live, EditError::ErasedRegion(region))
    }

    pub(super) fn check_values(&self, values: &[Value]) -> Result<(), EditError> {
        let live = |value: Value| match self.definition(value) {
            Definition::Result(op) => !self.is_erased(op),
            definition => definition != Definition::Removed,
        };
        for &value in values {
            let exists = value.index() < self.value_count() && live(value);
            require(exists, EditError::ErasedValue(value))?;
        }
        Ok(())
    }

    pub(super) fn check_successor(
        &self,
        target: Block,
        arguments: &[Value],
    ) -> Result<(), EditError> {
        self.check_block(target)?;
        self.check_values(arguments)
    }

    pub(super) fn check_movable(&self, op: Op) -> Result<(), EditError> {
        self.check_op(op)?;
        require(op != self.root(), EditError::Root)
    }

    pub(super) fn check_placed(&self, op: Op) -> Result<(), EditError> {
        self.check_movable(op)?;
        require(!self.is_detached(op), EditError::Detached(op))
    }

    /// Whether `op` has been created or detached, and not inserted since.
    pub fn is_detached(&self, op: Op) -> bool {
        self.body.ops[op].parent == Parent::Detached && op != self.root()
    }

    /// Checks that `op` can go to `at`.
    pub(super) fn check_position(&self, op: Op, at: Position) -> Result<(), EditError> {
        let opcode = self.opcode(op);
        let (container, fits) = match at {
            Position::Before(neighbour) | Position::After(neighbour) => {
                self.check_placed(neighbour)?;
                let kind = |opcode: Opcode| {
                    opcode.info().traits & (Traits::DECORATION | Traits::POSITIONAL)
                };
                (self.parent_op(neighbour), kind(opcode) == kind(self.opcode(neighbour)))
            }
            Position::Start(block) | Position::End(block) => {
                self.check_block(block)?;
                (
                    self.region_of(block).map(|region| self.region_parent(region)),
                    !opcode.is(Traits::DECORATION),
                )
            }
            Position::Decorating(host) => {
                self.check_op(host)?;
                (Some(host), opcode.is(Traits::DECORATION))
            }
            Position::Detached => return Ok(()),
        };
        require(
            !container.is_some_and(|container| self.is_within(container, op)),
            EditError::InsideItself(op),
        )?;
        require(fits, EditError::WrongPlace(op))
    }
}

pub(super) fn require(holds: bool, error: EditError) -> Result<(), EditError> {
    if holds { Ok(()) } else { Err(error) }
}
