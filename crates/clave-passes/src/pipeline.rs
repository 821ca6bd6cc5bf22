//! Passes as values, and sequences of them.

use std::fmt;
use std::hash::{Hash, Hasher};

use clave_ir::{Editor, Name};

use crate::{Environment, Planner, table};

/// A transformation with a name. Another crate adds a pass by declaring one as a `static`.
pub struct Pass {
    /// LLVM's or MLIR's name for it, then any others that it answers to.
    pub names: &'static [&'static str],
    /// What it does, in one line.
    pub summary: &'static str,
    /// What it runs on, and what it needs.
    pub reach: Reach,
    /// The transformation of one item.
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
    /// The items that a plan for the whole module names.
    Module(&'static Planner),
}

/// The [interface](clave_ir::Dialect::interfaces) by which a dialect brings passes.
pub struct DialectPasses {
    /// Those that can be asked for by name.
    pub named: &'static [&'static Pass],
    /// Those that every level above `-O0` runs on each function, before it is lowered.
    pub simplifying: &'static [&'static Pass],
}

/// Runs the [simplifying](DialectPasses::simplifying) passes of all dialects.
pub(crate) fn simplify_dialects(editor: &mut Editor, environment: &dyn Environment) {
    for dialect in environment.dialects() {
        let Some(passes) = dialect.interface::<DialectPasses>() else { continue };
        for pass in passes.simplifying {
            (pass.run)(editor, environment);
        }
    }
}

impl Pass {
    /// The pass's first name.
    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    /// Whether it needs all functions in their final calling convention, since it looks into some
    /// while it changes others.
    pub fn crosses_calls(&self) -> bool {
        match self.reach {
            Reach::BottomUp => true,
            Reach::Module(planner) => planner.facts.is_some(),
            Reach::Function | Reach::Mandatory | Reach::Item => false,
        }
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

/// How hard to optimize, and for what. The levels that inline all compare above `O1`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub enum Level {
    /// No passes.
    O0,
    /// The passes that look at one function at a time and cost next to nothing.
    O1,
    /// All that make programs faster.
    #[default]
    O2,
    /// The same, with more room for larger code.
    O3,
    /// All that make programs faster without making them much larger.
    Os,
    /// All that make programs smaller.
    Oz,
}

impl Level {
    /// Whether small code matters more than fast code.
    pub fn is_for_size(self) -> bool {
        matches!(self, Self::Os | Self::Oz)
    }
}

/// A sequence of passes.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Pipeline {
    /// The passes, in order.
    pub passes: Vec<&'static Pass>,
    /// The level that it started from. Without one, passes weigh speed and size as at `-O2`.
    pub level: Option<Level>,
    /// The passes that run only on some items.
    pub anchors: Vec<Anchor>,
}

/// Limits one pass of a [`Pipeline`] to the items whose root operation has a certain name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Anchor {
    /// The pass.
    pub pass: &'static Pass,
    /// How often it stands in the pipeline before the place that is meant. Unlike a position, this
    /// stays true when other passes are added.
    pub earlier: usize,
    /// The name, such as `func.func`.
    pub name: Name,
}

/// Neighbouring passes whose result for an item is memoized as a whole.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Run {
    /// The position in the pipeline of its first pass.
    pub start: usize,
    /// The passes.
    pub passes: Vec<&'static Pass>,
    /// What they need to know of other items.
    pub order: Order,
}

/// How the items of a module go through a [`Run`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Order {
    /// Each by itself.
    Any,
    /// Callees before their callers.
    BottomUp,
    /// After a plan has been made from all of them.
    Planned(&'static Planner),
}

impl Pipeline {
    /// A pipeline of these passes.
    pub fn new(passes: Vec<&'static Pass>) -> Self {
        Self { passes, ..Self::default() }
    }

    /// Adds `pass` at the end, for all items or only for those of the name `anchor`.
    pub fn push(&mut self, pass: &'static Pass, anchor: Option<Name>) {
        if let Some(name) = anchor {
            let earlier = self.count_before(self.passes.len(), pass);
            self.anchors.push(Anchor { pass, earlier, name });
        }
        self.passes.push(pass);
    }

    /// The name that the pass at `position` is limited to, if it is.
    pub fn anchor_at(&self, position: usize) -> Option<Name> {
        let pass = self.passes[position];
        let mut anchors = self.anchors.iter().filter(|anchor| anchor.pass == pass);
        Some(anchors.find(|anchor| anchor.earlier == self.count_before(position, pass))?.name)
    }

    fn count_before(&self, position: usize, pass: &Pass) -> usize {
        self.passes[..position].iter().filter(|&&other| other == pass).count()
    }

    /// The passes on single items that come before any [crosses calls](Pass::crosses_calls), and
    /// the rest.
    pub fn split_at_calls(&self) -> (&[&'static Pass], &[&'static Pass]) {
        let local = self.passes.iter().take_while(|pass| !pass.crosses_calls()).count();
        let is_planned = |pass: &&&Pass| matches!(pass.reach, Reach::Module(_));
        let planned = self.passes[..local].iter().rev().take_while(is_planned).count();
        self.passes.split_at(local - planned)
    }

    /// Whether it drops what nothing needs, after its last bottom-up pass.
    pub fn drops_unused_items(&self) -> bool {
        let mut last = self.passes.iter().rev().take_while(|pass| pass.reach != Reach::BottomUp);
        last.any(|&pass| pass == &table::GLOBAL_DCE)
    }

    /// The pipeline, cut around each planned pass and before the first bottom-up one that follows.
    pub fn runs(&self) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for (start, &pass) in self.passes.iter().enumerate() {
            let order = match pass.reach {
                Reach::Module(planner) => Order::Planned(planner),
                Reach::BottomUp => Order::BottomUp,
                Reach::Function | Reach::Mandatory | Reach::Item => Order::Any,
            };
            match (runs.last_mut(), order) {
                (Some(run @ Run { order: Order::Any | Order::BottomUp, .. }), Order::Any)
                | (Some(run @ Run { order: Order::BottomUp, .. }), Order::BottomUp) => {
                    run.passes.push(pass);
                }
                _ => runs.push(Run { start, passes: vec![pass], order }),
            }
        }
        runs
    }
}

impl From<Level> for Pipeline {
    fn from(level: Level) -> Self {
        let passes = match level {
            Level::O0 => &[],
            Level::O1 => table::O1,
            Level::O2 | Level::O3 | Level::Os | Level::Oz => table::O2,
        };
        Self { level: Some(level), ..Self::new(passes.to_vec()) }
    }
}
