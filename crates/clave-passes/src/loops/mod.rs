//! The passes that work on loops.
//!
//! A [`Forest`] finds the loops, and an [`Evolution`] describes the counters, addresses and tests
//! of one of them. Each transformation has a file, and [`passes`] puts them in order.

mod accesses;
mod checksum;
mod copy;
mod counters;
mod delete;
mod emit;
pub(crate) mod evolution;
mod form;
mod forward;
pub(crate) mod hints;
mod idiom;
mod licm;
mod passes;
mod peel;
mod prefix;
mod rotate;
mod simple;
mod unroll;
mod unswitch;

use clave_ir::{Editor, name};

pub(crate) use self::accesses::Access;
pub(crate) use self::emit::Emitter;
pub(crate) use self::evolution::{Evolution, Progression};
use self::form::Forest;
pub use self::passes::{
    delete_loops, finish_loops, forward_across_rounds, licm, optimize_loops, peel_loops,
    replace_idioms, rotate_loops, simplify_counters, simplify_loops, unroll_loops,
    unroll_loops_fully, unswitch_loops, vectorize_loops,
};
pub(crate) use self::prefix::{Prefix, Stage, StageValues};
pub(crate) use self::simple::{Carried, SimpleLoop};
use crate::analysis::{Behavior, Facts};
use crate::{Environment, Level};

/// How one function weighs speed against size, by its attributes and the level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aim {
    Smallest,
    Small,
    Fast,
    Fastest,
}

impl Aim {
    pub fn of(editor: &Editor, environment: &dyn Environment) -> Self {
        let attributes = editor.operator(editor.root()).attributes.of_function();
        let is_frugal = Behavior::facts_of(editor).intersects(Facts::OPTIMIZE_SIZE | Facts::COLD);
        match environment.level() {
            Level::Oz => Self::Smallest,
            _ if attributes.has(name!("minsize")) => Self::Smallest,
            Level::Os => Self::Small,
            _ if is_frugal => Self::Small,
            Level::O3 => Self::Fastest,
            Level::O0 | Level::O1 | Level::O2 => Self::Fast,
        }
    }
}
