//! Where the parts of an edited body came from.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::{Block, Body, Op, Symbol, Value};

/// Leads from each part of a body back to a part of the bodies that it was made from.
///
/// Frame 0 is the body that the edit started with. Frame n is the callee of `frames[n - 1]`. A
/// trace spans one edit, so that it stays the same when only earlier stages change, and is
/// [composed](Self::after) for printing.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Trace {
    /// The origin of each operation.
    pub ops: SecondaryMap<Op, Origin>,
    /// The origin of each value.
    pub values: SecondaryMap<Value, Origin>,
    /// The origin of each block.
    pub blocks: SecondaryMap<Block, Origin>,
    /// The inlined calls. Each one's call is in an earlier frame.
    pub frames: Vec<Frame>,
}

/// One inlined call.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Frame {
    /// The function that was inlined.
    pub callee: Symbol,
    /// Which of its bodies was inlined.
    pub stage: Stage,
    /// The origin of the call.
    pub call: Origin,
}

/// Which of a callee's bodies a run of passes has seen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Stage {
    /// The one that the run found. In a [composed](Trace::after) trace, the one that was read.
    Source,
    /// The one that a bottom-up run found, since it has not reached the callee yet.
    Simplified,
    /// The one that the run has made.
    Optimized,
}

/// An operation, value or block in some frame, or nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Origin {
    frame: u32,
    index: u32,
}

impl Origin {
    /// The origin of what a pass made from nothing.
    pub const NONE: Self = Self { frame: Self::UNLOCATED, index: u32::MAX };
    const UNLOCATED: u32 = 1 << 31;

    /// The handle with this index in this frame.
    #[inline]
    pub fn new(frame: u32, index: u32) -> Self {
        Self { frame, index }
    }

    /// The frame.
    #[inline]
    pub fn frame(self) -> usize {
        (self.frame & !Self::UNLOCATED) as usize
    }

    /// The handle in the frame's body.
    #[inline]
    pub fn handle<E: EntityRef>(self) -> Option<E> {
        if self.index == u32::MAX { None } else { Some(E::new(self.index as usize)) }
    }

    /// Whether the origin's debug location still applies. For a block argument, whether the details
    /// of its phi do.
    #[inline]
    pub fn is_located(self) -> bool {
        self.frame & Self::UNLOCATED == 0
    }

    /// The same origin, with no claim to its debug location.
    pub fn without_location(self) -> Self {
        Self { frame: self.frame | Self::UNLOCATED, ..self }
    }

    fn in_frame(self, frame: usize) -> Self {
        Self { frame: frame as u32 | self.frame & Self::UNLOCATED, ..self }
    }
}

impl Default for Origin {
    fn default() -> Self {
        Self::NONE
    }
}

impl Trace {
    /// The trace of an edit that does nothing.
    pub fn identity(body: &Body) -> Self {
        fn identity<E: EntityRef>(count: usize) -> SecondaryMap<E, Origin> {
            let mut origins = SecondaryMap::new();
            origins.resize(count);
            for (origin, index) in origins.values_mut().zip(0..) {
                *origin = Origin::new(0, index);
            }
            origins
        }
        let ops = body.op_count();
        let values = body.value_count();
        let blocks = body.block_count();
        Self {
            ops: identity(ops),
            values: identity(values),
            blocks: identity(blocks),
            frames: Vec::new(),
        }
    }

    /// This trace, continued back to the sources.
    ///
    /// `input` leads there from the body that the edit started with, and `callee` gives the same
    /// for a frame. `None` stands for a body that is itself a source. Frames that nothing came from
    /// are left out.
    pub fn after<'a>(
        &self,
        input: Option<&'a Trace>,
        callee: impl FnMut(&Frame) -> Option<&'a Trace>,
    ) -> Trace {
        let earlier = std::iter::once(input).chain(self.frames.iter().map(callee));
        let mut composer = Composer {
            outer: self,
            earlier: earlier.collect(),
            numbers: Vec::new(),
            frames: Vec::new(),
        };
        composer.numbers.resize(composer.earlier.len(), Vec::new());
        Trace {
            ops: composer.all(&self.ops, |trace| &trace.ops),
            values: composer.all(&self.values, |trace| &trace.values),
            blocks: composer.all(&self.blocks, |trace| &trace.blocks),
            frames: composer.frames,
        }
    }
}

struct Composer<'a> {
    outer: &'a Trace,
    earlier: Vec<Option<&'a Trace>>,
    /// For each outer frame and each frame of its earlier trace, the composed frame, once there is
    /// one.
    numbers: Vec<Vec<Option<usize>>>,
    frames: Vec<Frame>,
}

type Table<E> = fn(&Trace) -> &SecondaryMap<E, Origin>;

impl Composer<'_> {
    fn all<E: EntityRef>(
        &mut self,
        origins: &SecondaryMap<E, Origin>,
        table: Table<E>,
    ) -> SecondaryMap<E, Origin> {
        let mut composed = origins.clone();
        for origin in composed.values_mut() {
            *origin = self.origin(*origin, table);
        }
        composed
    }

    fn origin<E: EntityRef>(&mut self, origin: Origin, table: Table<E>) -> Origin {
        let Some(handle) = origin.handle::<E>() else { return origin };
        let inner = self.earlier[origin.frame()]
            .map_or(Origin::new(0, origin.index), |trace| table(trace)[handle]);
        let composed = inner.in_frame(self.frame(origin.frame(), inner.frame()));
        if origin.is_located() { composed } else { composed.without_location() }
    }

    /// The composed frame for frame `inner` of what frame `outer` was made from. It recurses as
    /// deep as calls were inlined into each other, which the inliner bounds.
    fn frame(&mut self, outer: usize, inner: usize) -> usize {
        if (outer, inner) == (0, 0) {
            return 0;
        }
        if let Some(&Some(number)) = self.numbers[outer].get(inner) {
            return number;
        }
        let frame = match self.earlier[outer]
            .and_then(|trace| trace.frames.get(inner.checked_sub(1)?))
        {
            Some(frame) => {
                Frame { call: frame.call.in_frame(self.frame(outer, frame.call.frame())), ..*frame }
            }
            None => {
                let frame = self.outer.frames[outer - 1];
                Frame {
                    call: self.origin(frame.call, |trace| &trace.ops),
                    stage: Stage::Source,
                    ..frame
                }
            }
        };
        self.frames.push(frame);
        let numbers = &mut self.numbers[outer];
        numbers.resize(numbers.len().max(inner + 1), None);
        *numbers[inner].insert(self.frames.len())
    }
}
