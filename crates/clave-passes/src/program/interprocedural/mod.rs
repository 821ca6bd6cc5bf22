//! Uses what all the users of a local symbol do with it.
//!
//! - A variable that is only ever loaded from becomes a constant.
//! - A parameter that gets the same constant in every call becomes that constant, also through
//!   callers that only pass it on.
//! - A parameter that is not used goes, from the function and from its calls.
//! - A pointer that the function only loads a few scalars from is replaced by those scalars.
//!
//! It leaves alone a symbol that something outside the module may use, and a function whose address
//! is taken, that is called with another signature, or whose signature something relies on. `-O2`
//! also leaves the functions that are about to be inlined.

mod facts;
mod rewrite;

use bitflags::bitflags;
use clave_ir::{Constant, Flags, Opcode, Symbol, key};
use rustc_hash::{FxHashMap, FxHashSet};

use self::facts::{Argument, Calls, Facts, Function, Load, Size, Use};
pub use self::rewrite::apply_decisions;
use crate::plan::{Note, Plan, Planner, Survey, Surveyed};

/// Through how many callers a constant is followed.
const LONGEST_CHAIN: usize = 4;

bitflags! {
    #[derive(Clone, Copy)]
    struct Goals: u8 {
        const GLOBALS = 1;
        const CONSTANTS = 1 << 1;
        const DEAD = 1 << 2;
        const PROMOTION = 1 << 3;
        /// Inlining follows, and does more for a small function than any of these.
        const BEFORE_INLINING = 1 << 4;
    }
}

macro_rules! planners {
    ($($constant:ident = $name:literal, $goals:expr;)*) => {$(
        #[doc = concat!("The planner of `", $name, "`.")]
        pub static $constant: Planner =
            Planner { facts: Some(facts::gather), plan: |survey| plan(survey, $goals) };
    )*};
}

planners! {
    UNWRITTEN_GLOBALS = "globalopt", Goals::GLOBALS;
    CONSTANT_ARGUMENTS = "ipsccp", Goals::CONSTANTS;
    DEAD_ARGUMENTS = "deadargelim", Goals::DEAD;
    ARGUMENT_PROMOTION = "argpromotion", Goals::PROMOTION;
    INTERPROCEDURAL = "interprocedural", Goals::all();
}

/// What happens to a symbol.
#[derive(PartialEq, Eq)]
enum Decision {
    /// The variable becomes a constant.
    Constant,
    /// The fate of each of the function's parameters.
    Signature(Vec<Fate>),
}

#[derive(Clone, PartialEq, Eq)]
enum Fate {
    Kept,
    Dropped,
    /// It is dropped, and the function uses this in its place.
    Constant(Constant),
    /// The caller loads these, and passes them in its place.
    Loaded(Vec<Load>),
}

/// A function whose calls are all known.
struct Candidate<'a> {
    function: &'a Function,
    /// Each caller, with its calls.
    callers: Vec<(Symbol, &'a Calls)>,
}

fn plan(survey: &Survey<'_>, goals: Goals) -> Plan {
    let facts: Vec<&Facts> = (0..survey.items.len())
        .map(|position| (survey.facts)(position).and_then(Note::get).expect("all items have facts"))
        .collect();
    let escaped: FxHashSet<Symbol> =
        facts.iter().flat_map(|facts| &facts.escaped).copied().collect();
    let is_hidden = |item: &Surveyed| {
        let is_local = item.header.defined && item.header.linkage().is_local();
        is_local && !item.is_root && !escaped.contains(&item.symbol)
    };

    let mut plan = Plan::default();
    let mut candidates = FxHashMap::default();
    for (item, facts) in survey.items.iter().zip(&facts).filter(|pair| is_hidden(pair.0)) {
        if let Some(function) = &facts.function {
            candidates.insert(item.symbol, Candidate { function, callers: Vec::new() });
        } else if goals.contains(Goals::GLOBALS) && can_be_constant(item) {
            plan.decisions.insert(item.symbol, Note::new(Decision::Constant));
            plan.rewritten.insert(item.symbol);
        }
    }
    for (caller, facts) in survey.items.iter().zip(&facts) {
        for calls in &facts.calls {
            if let Some(candidate) = candidates.get_mut(&calls.callee) {
                candidate.callers.push((caller.symbol, calls));
            }
        }
    }
    candidates.retain(|_, candidate| candidate.is_called_plainly());

    let mut constants = Constants::default();
    if goals.contains(Goals::CONSTANTS) {
        constants = constant_parameters(&candidates);
    }
    for (&symbol, candidate) in &candidates {
        let fates = candidate.fates(symbol, goals, &constants);
        let is_left_to_inlining = goals.contains(Goals::BEFORE_INLINING) && candidate.is_inlined();
        if !is_left_to_inlining && fates.iter().any(|fate| *fate != Fate::Kept) {
            plan.decisions.insert(symbol, Note::new(Decision::Signature(fates)));
            plan.rewritten.insert(symbol);
            plan.rewritten.extend(candidate.callers.iter().map(|caller| caller.0));
        }
    }
    plan
}

/// Whether a variable that no item writes to is never written at all, and may move to memory that
/// is only read.
fn can_be_constant(item: &Surveyed) -> bool {
    let root = item.header.operator;
    let pins = [key::EXTERNALLY_INITIALIZED, key::SECTION, key::THREAD_LOCAL, key::ADDRESS_SPACE];
    root.opcode == Opcode::Global
        && !root.flags.contains(Flags::CONSTANT)
        && !pins.into_iter().any(|key| root.attributes.has(key))
}

/// The constant of each parameter that has one, by its function and index.
type Constants<'a> = FxHashMap<(Symbol, usize), &'a Constant>;

/// Each round reads only what the one before has found, so the order of the map does not matter.
fn constant_parameters<'a>(candidates: &FxHashMap<Symbol, Candidate<'a>>) -> Constants<'a> {
    let mut known = Constants::default();
    for _ in 0..LONGEST_CHAIN {
        let mut found = Constants::default();
        for (&symbol, candidate) in candidates {
            for index in 0..candidate.function.parameters.len() {
                if let Some(constant) = candidate.only_argument(symbol, index, &known) {
                    found.insert((symbol, index), constant);
                }
            }
        }
        if found.len() == known.len() {
            break;
        }
        known = found;
    }
    known
}

impl<'a> Candidate<'a> {
    fn is_called_plainly(&self) -> bool {
        let agrees = |calls: &Calls| calls.convention == self.function.convention;
        !self.callers.is_empty() && self.callers.iter().all(|caller| agrees(caller.1))
    }

    fn is_inlined(&self) -> bool {
        match self.function.size {
            Size::Small => true,
            Size::Medium => self.callers.len() == 1,
            Size::Large => false,
        }
    }

    /// The constant that all calls of `own` pass at `index`.
    fn only_argument(
        &self,
        own: Symbol,
        index: usize,
        known: &Constants<'a>,
    ) -> Option<&'a Constant> {
        let mut only = None;
        for &(caller, calls) in &self.callers {
            let constant = match &calls.arguments[index] {
                Argument::Constant(constant) => constant,
                Argument::Parameter(same) if caller == own && *same == index => continue,
                // The caller may keep its parameter, and with it a promise that the memory is
                // reached only through that.
                Argument::Parameter(other) => {
                    known.get(&(caller, *other)).filter(|it| it.as_symbol().is_none())?
                }
                Argument::Unknown => return None,
            };
            if *only.get_or_insert(constant) != constant {
                return None;
            }
        }
        only
    }

    fn fates(&self, own: Symbol, goals: Goals, constants: &Constants<'_>) -> Vec<Fate> {
        let fate = |(index, usage): (usize, &Use)| match (usage, constants.get(&(own, index))) {
            (Use::None, _) if goals.contains(Goals::DEAD) => Fate::Dropped,
            (_, Some(&constant)) => Fate::Constant(constant.clone()),
            (Use::Loads(loads), _) if goals.contains(Goals::PROMOTION) => {
                Fate::Loaded(loads.clone())
            }
            _ => Fate::Kept,
        };
        self.function.parameters.iter().enumerate().map(fate).collect()
    }
}
