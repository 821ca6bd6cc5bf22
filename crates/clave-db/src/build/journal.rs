//! Which steps really ran. Each query that is a step says so when it runs.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use clave_ir::Symbol;
use rustc_hash::FxHashMap;

use super::reasons::History;
use crate::link::{Member, Module};
use crate::read::{Db, SourceFile};
use crate::{Record, Step};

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

impl fmt::Display for Activity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<_> = self.steps.iter().map(|step| step.name()).collect();
        write!(formatter, "{}: {}", self.function.escape_debug(), steps.join(", "))?;
        match &self.reason {
            Some(reason) => write!(formatter, " ({})", reason.escape_debug()),
            None => Ok(()),
        }
    }
}

/// A member with its module.
#[derive(Clone, Copy)]
pub(super) struct Placed<'db> {
    pub module: Module,
    pub member: Member<'db>,
}

/// A member on which some steps ran.
pub(super) struct Touched<'db> {
    pub placed: Placed<'db>,
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub(crate) struct Journal {
    steps: Mutex<FxHashMap<(SourceFile, Symbol), Vec<Step>>>,
    history: Mutex<History>,
}

impl Journal {
    pub(crate) fn note(&self, step: Step, file: SourceFile, symbol: Symbol) {
        let mut steps = self.steps.lock().unwrap_or_else(PoisonError::into_inner);
        steps.entry((file, symbol)).or_default().push(step);
    }

    /// What has run on the functions among `members` since the last call.
    pub(super) fn take<'db>(&self, db: &'db dyn Db, members: &[Placed<'db>]) -> Vec<Activity> {
        let mut all =
            std::mem::take(&mut *self.steps.lock().unwrap_or_else(PoisonError::into_inner));
        let mut touched = Vec::new();
        for &placed in members {
            if all.is_empty() {
                break;
            }
            if let Some(mut steps) = all.remove(&(placed.member.file(db), placed.member.symbol(db)))
            {
                steps.sort();
                steps.dedup();
                touched.push(Touched { placed, steps });
            }
        }
        let mut changes = None;
        if db.options().record == Record::Reasons {
            let mut history = self.history.lock().unwrap_or_else(PoisonError::into_inner);
            changes = Some(history.advance(db, members, &touched));
        }
        touched.retain(|touched| touched.placed.member.header(db).is_defined_function());
        let describe = |touched: Touched<'db>| Activity {
            function: touched.placed.member.name(db),
            reason: changes.as_ref().map(|changes| changes.reason(db, &touched)),
            steps: touched.steps,
        };
        touched.into_iter().map(describe).collect()
    }
}
