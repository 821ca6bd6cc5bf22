//! The handles into a body, and the records behind them.

use std::marker::PhantomData;
use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, entity_impl};

use crate::{Name, Operator, Type};

macro_rules! handles {
    ($($(#[$doc:meta])* $visibility:vis $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

handles! {
    /// An operation.
    pub Op "op";
    /// A result, a block argument or a constant.
    pub Value "v";
    /// A list of operations that takes arguments.
    pub Block "block";
    /// A list of blocks inside an operation.
    pub Region "region";
    /// One way from a terminator to a block. It carries that block's arguments.
    pub Edge "edge";
    /// One operand of an operation or argument of an edge. It is void once the owner's operands are
    /// added or removed.
    pub Use "use";
    pub(crate) Children "children";
    pub(crate) Attachment "attachment";
}

impl Value {
    /// Stands in for a value that a [`Builder`](crate::Builder) will learn later.
    pub const PENDING: Self = Self(u32::MAX - 1);
    /// Fills a slot of the pool that no list owns.
    pub(crate) const VACANT: Self = Self(u32::MAX - 2);
}

/// Consecutive handles.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Run<E> {
    pub(crate) start: u32,
    pub(crate) length: u32,
    entity: PhantomData<E>,
}

impl<E: EntityRef> Run<E> {
    pub(crate) const EMPTY: Self = Self { start: 0, length: 0, entity: PhantomData };

    #[inline]
    pub(crate) fn new(start: usize, length: usize) -> Self {
        Self { start: start as u32, length: length as u32, entity: PhantomData }
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }

    /// The number of handles.
    #[inline]
    pub fn len(self) -> usize {
        self.length as usize
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    /// The handle at `index`, which must be in range.
    #[inline]
    pub fn get(self, index: usize) -> E {
        assert!(index < self.len());
        E::new(self.start as usize + index)
    }

    /// The first handle.
    #[inline]
    pub fn first(self) -> Option<E> {
        self.iter().next()
    }

    /// Where `handle` is in the run.
    #[inline]
    pub fn position(self, handle: E) -> Option<usize> {
        handle.index().checked_sub(self.start as usize).filter(|&index| index < self.len())
    }

    /// The handles.
    #[inline]
    pub fn iter(self) -> <Self as IntoIterator>::IntoIter {
        self.into_iter()
    }
}

impl<E: EntityRef> IntoIterator for Run<E> {
    type Item = E;
    type IntoIter = Handles<E>;

    #[inline]
    fn into_iter(self) -> Handles<E> {
        Handles(self.range(), PhantomData)
    }
}

/// The iterator over a [`Run`].
#[derive(Clone)]
pub struct Handles<E>(Range<usize>, PhantomData<E>);

impl<E: EntityRef> Iterator for Handles<E> {
    type Item = E;

    #[inline]
    fn next(&mut self) -> Option<E> {
        self.0.next().map(E::new)
    }

    fn nth(&mut self, n: usize) -> Option<E> {
        self.0.nth(n).map(E::new)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<E: EntityRef> DoubleEndedIterator for Handles<E> {
    fn next_back(&mut self) -> Option<E> {
        self.0.next_back().map(E::new)
    }
}

impl<E: EntityRef> ExactSizeIterator for Handles<E> {}

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Definition {
    /// It is a result of this operation.
    Result(Op),
    /// It is the argument of this block at this index.
    Argument(Block, u32),
    /// It is the body's nth constant. See [`Body::as_constant`](crate::Body::as_constant).
    Constant(u32),
    /// It was a block argument or a result, and has been removed.
    Removed,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct ValueData {
    pub ty: Type,
    pub definition: Definition,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Parent {
    Block(Block),
    Attachment(Attachment),
    Detached,
    Erased,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct OpData {
    pub operator: Operator,
    pub operands: Run<Use>,
    pub results: Run<Value>,
    pub parent: Parent,
    pub previous: PackedOption<Op>,
    pub next: PackedOption<Op>,
    pub children: PackedOption<Children>,
    pub decorations: PackedOption<Attachment>,
}

const _: () = assert!(size_of::<OpData>() == 60);

/// The edges and regions of the few operations that have any.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct ChildrenData {
    pub edges: Run<Edge>,
    pub regions: Run<Region>,
}

/// The ends of a doubly linked list of operations.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct OpList {
    pub first: PackedOption<Op>,
    pub last: PackedOption<Op>,
}

/// The decorations of one operation. They point here and not at the host, so that they change hosts
/// in one step.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct AttachmentData {
    /// Empty while they wait at the end of a block for the next operation.
    pub host: PackedOption<Op>,
    pub ops: OpList,
    pub length: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct BlockData {
    pub region: PackedOption<Region>,
    pub previous: PackedOption<Block>,
    pub next: PackedOption<Block>,
    pub ops: OpList,
    /// Slots of the body's pool of arguments.
    pub arguments: Run<Use>,
    pub label: Option<Name>,
    /// Positional decorations whose host was the last operation and is gone.
    pub waiting: PackedOption<Attachment>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct RegionData {
    pub parent: Op,
    pub first: PackedOption<Block>,
    pub last: PackedOption<Block>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct EdgeData {
    pub source: Op,
    pub target: Block,
    pub arguments: Run<Use>,
}
