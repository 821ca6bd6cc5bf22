//! Which queries really ran, from salsa's own events.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use salsa::plumbing::AsId;
use salsa::{Database as _, DatabaseKeyIndex, Event, EventKind};

use super::reasons::History;
use crate::Record;
use crate::database::Queries;
use crate::queries::{Db, Item, header};

/// The work that one build did on one function.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Activity {
    /// The function's name.
    pub function: String,
    /// The steps that ran, in the order of the pipeline.
    pub steps: Vec<Step>,
    /// Why, if [`Record::Reasons`] was asked for.
    pub reason: Option<String>,
}

/// A memoized step on the way from a function's text to its output.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Step {
    /// Builds the body from the text.
    Read,
    /// Computes the dominator tree.
    Dominance,
    /// Checks the body.
    Verify,
    /// Runs the passes that need no optimized callee.
    Simplify,
    /// Inlines, and runs the remaining passes.
    Optimize,
    /// Turns the result into text.
    Print,
}

impl Step {
    /// Each step with its query and its name.
    const ALL: [(Self, &str, &str); 6] = [
        (Self::Read, "parsed", "read"),
        (Self::Dominance, "dominators", "dominance"),
        (Self::Verify, "verified", "verify"),
        (Self::Simplify, "simplified", "simplify"),
        (Self::Optimize, "optimized", "optimize"),
        (Self::Print, "printed", "print"),
    ];

    pub(super) fn runs_passes(self) -> bool {
        matches!(self, Self::Simplify | Self::Optimize)
    }
}

impl fmt::Display for Activity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<_> = self.steps.iter().map(|&step| Step::ALL[step as usize].2).collect();
        write!(formatter, "{}: {}", self.function.escape_debug(), steps.join(", "))?;
        self.reason.iter().try_for_each(|reason| write!(formatter, " ({})", reason.escape_debug()))
    }
}

#[derive(Default)]
pub(crate) struct Journal {
    executed: Arc<Mutex<Vec<DatabaseKeyIndex>>>,
    history: History,
}

impl Journal {
    pub(crate) fn listener(&self) -> Box<dyn Fn(Event) + Send + Sync> {
        let executed = Arc::clone(&self.executed);
        Box::new(move |event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                executed.lock().unwrap_or_else(PoisonError::into_inner).push(database_key);
            }
        })
    }

    /// What has run on the functions among `items` since the last call.
    pub(super) fn take<'db>(&mut self, db: &'db Queries, items: &[Item<'db>]) -> Vec<Activity> {
        let executed =
            std::mem::take(&mut *self.executed.lock().unwrap_or_else(PoisonError::into_inner));
        let mut step_of_query = FxHashMap::default();
        let mut steps = FxHashMap::<salsa::Id, Vec<Step>>::default();
        for key in executed {
            let step = *step_of_query.entry(key.ingredient_index()).or_insert_with(|| {
                let query = db.ingredient_debug_name(key.ingredient_index());
                Step::ALL.iter().find(|row| row.1 == query).map(|row| row.0)
            });
            if let Some(step) = step {
                steps.entry(key.key_index()).or_default().push(step);
            }
        }
        let mut touched: Vec<_> =
            items.iter().filter_map(|&item| Some((item, steps.remove(&item.as_id())?))).collect();
        for (_, steps) in &mut touched {
            steps.sort();
            steps.dedup();
        }
        let changes = (db.options().record == Record::Reasons)
            .then(|| self.history.advance(db, items, &touched));
        let is_function = |item| header(db, item).is_defined_function();
        let activity = |(item, steps): (Item<'db>, Vec<Step>)| Activity {
            function: item.name(db),
            reason: changes.as_ref().map(|changes| changes.reason(db, item, &steps)),
            steps,
        };
        touched.into_iter().filter(|(item, _)| is_function(*item)).map(activity).collect()
    }
}
