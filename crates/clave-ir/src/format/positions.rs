//! Where the operations of a function stand in the user's source, for a back end's line tables.

use super::Sources;
use crate::{Name, Op, Origin, Trace};

/// A source file, as debug information names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SourcePath {
    /// What a relative name starts from. It may be empty.
    pub directory: Name,
    /// The file's name.
    pub name: Name,
}

/// A function of the source program.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Subprogram {
    /// What the source calls it.
    pub name: Name,
    /// Its mangled name. It may be empty.
    pub linkage_name: Name,
    /// The file that it is defined in.
    pub file: SourcePath,
    /// The line that it starts on.
    pub line: u32,
}

/// A place in the source program.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Position {
    /// The file, which may not be that of the subprogram.
    pub file: SourcePath,
    /// The line, or 0 if it is on none.
    pub line: u32,
    /// The column, or 0.
    pub column: u32,
    /// The function that it is in.
    pub subprogram: Subprogram,
    /// Tells the inlined copies of that function apart. It is 0 where nothing was inlined.
    pub instance: u64,
}

/// Finds the positions of one item as it was read. See [`Tables::locator`](super::Tables::locator).
pub trait Locator {
    /// The function that the item is.
    fn subprogram(&mut self) -> Option<Subprogram>;

    /// Appends the position of `op`, and then those of the calls that the front end has inlined it
    /// at. Their instances must fit 32 bits.
    fn locate(&mut self, op: Op, chain: &mut Vec<Position>);
}

/// Finds the positions of a function after passes.
pub struct Positions<'a> {
    trace: Option<&'a Trace>,
    /// The locator of each frame that has debug information.
    locators: Vec<Option<Box<dyn Locator + 'a>>>,
    chain: Vec<Position>,
}

impl<'a> Positions<'a> {
    /// For the body that `trace` leads from. It depends on the tables of a file only if some frame
    /// from there has locations.
    pub fn new(sources: &'a dyn Sources, trace: Option<&'a Trace>) -> Self {
        let locator = |frame| {
            let map = sources.map(frame);
            if map.ops.values().all(|site| site.location.is_none()) {
                return None;
            }
            sources.tables(frame).locator(map)
        };
        let frames = 0..=trace.map_or(0, |trace| trace.frames.len());
        Self { trace, locators: frames.map(locator).collect(), chain: Vec::new() }
    }

    /// The function itself, if it has debug information.
    pub fn subprogram(&mut self) -> Option<Subprogram> {
        self.locators[0].as_mut()?.subprogram()
    }

    /// The position of `op`, and then that of each call that it was inlined at. An operation that a
    /// pass has made or merged may have none.
    pub fn of(&mut self, op: Op) -> &[Position] {
        self.chain.clear();
        let mut origin = self.trace.map_or(Origin::new(0, op.as_u32()), |trace| trace.ops[op]);
        if self.locators[0].is_none() || !origin.is_located() {
            return &[];
        }
        loop {
            let frame = origin.frame();
            self.add(origin);
            // Code from a function without debug information stands where its call does.
            if self.chain.is_empty() && self.locators[frame].is_some() {
                return &[];
            }
            match self.trace.zip(frame.checked_sub(1)) {
                Some((trace, index)) => origin = trace.frames[index].call,
                None => return &self.chain,
            }
        }
    }

    /// Appends the positions of `origin` within its own frame.
    fn add(&mut self, origin: Origin) {
        let Some(locator) = &mut self.locators[origin.frame()] else { return };
        let start = self.chain.len();
        if let Some(op) = origin.handle()
            && origin.is_located()
        {
            locator.locate(op, &mut self.chain);
        }
        // A call that has lost its position still separates its callee from its caller.
        if self.chain.len() == start
            && start > 0
            && let Some(subprogram) = locator.subprogram()
        {
            let file = subprogram.file;
            self.chain.push(Position { file, line: 0, column: 0, subprogram, instance: 0 });
        }
        for position in &mut self.chain[start..] {
            position.instance |= (origin.frame() as u64) << 32;
        }
    }
}
