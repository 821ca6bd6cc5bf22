//! Passes as values, and sequences of them.

use std::fmt;
use std::hash::{Hash, Hasher};

use clave_ir::{Editor, Stage};

use crate::{Environment, table};

/// A transformation with a name. Another crate adds a pass by declaring one as a `static`.
pub struct Pass {
    /// LLVM's or MLIR's name for it, then any others that it answers to.
    pub names: &'static [&'static str],
    /// What it does, in one line.
    pub summary: &'static str,
    /// What it runs on, and what it needs.
    pub reach: Reach,
    /// The transformation.
    pub run: fn(&mut Editor, &dyn Environment),
}

/// What a [`Pass`] runs on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reach {
    /// Each item that has code, unless it is `optnone`.
    Function,
    /// The same, but after its callees, whose summaries and optimized bodies it reads.
    BottomUp,
    /// Each item that has code, `optnone` or not.
    Mandatory,
    /// Each item, declarations and globals too. Lowerings are of this kind.
    Item,
    /// Like `Function`. Besides, the items that nothing needs are left out of the output.
    Module,
}

impl Pass {
    /// The pass's first name.
    pub fn name(&self) -> &'static str {
        self.names[0]
    }
}

impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Pass {}

impl Hash for Pass {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// How hard to optimize.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub enum Level {
    /// No passes.
    O0,
    /// The passes that look at one function at a time and cost next to nothing.
    O1,
    /// All that make programs faster.
    #[default]
    O2,
}

/// A sequence of passes.
///
/// It falls into two stages, each of which is memoized as a whole: the passes before the first
/// bottom-up one simplify a function, and the rest optimize it.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Pipeline {
    /// The passes, in order.
    pub passes: Vec<&'static Pass>,
}

impl Pipeline {
    /// The passes that lead to `stage` from the one before.
    pub fn stage(&self, stage: Stage) -> &[&'static Pass] {
        let split = self
            .passes
            .iter()
            .position(|pass| pass.reach == Reach::BottomUp)
            .unwrap_or(self.passes.len());
        match stage {
            Stage::Source => &[],
            Stage::Simplified => &self.passes[..split],
            Stage::Optimized => &self.passes[split..],
        }
    }

    /// Whether the items that nothing needs are left out of the output.
    pub fn drops_unused_items(&self) -> bool {
        self.passes.iter().any(|pass| pass.reach == Reach::Module)
    }
}

impl From<Level> for Pipeline {
    fn from(level: Level) -> Self {
        let passes = match level {
            Level::O0 => &[],
            Level::O1 => table::O1,
            Level::O2 => table::O2,
        };
        Self { passes: passes.to_vec() }
    }
}
