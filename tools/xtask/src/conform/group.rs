//! Lists of cases that share a check, a pipeline and a threshold.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::Result;

use super::case::Case;

/// What one case does. An error is its failure.
pub type Check = dyn Fn(&Case<'_>) -> Result<()> + Send + Sync;

/// Cases that are judged together.
#[derive(Clone)]
pub struct Group {
    /// What reports call it.
    pub title: String,
    /// The option that tells clave which passes to run.
    pub pipeline: String,
    /// The share of cases that must pass.
    pub required_percent: usize,
    /// The cases, each with its name.
    pub cases: Vec<(String, Arc<Check>)>,
}

impl Group {
    /// One case for each of `subjects`. All run at `-O0`, and all must pass.
    pub fn new<Subject: Display + Send + Sync + 'static>(
        title: impl Into<String>,
        subjects: impl IntoIterator<Item = Subject>,
        check: impl Fn(&Case<'_>, &Subject) -> Result<()> + Clone + Send + Sync + 'static,
    ) -> Self {
        let case = |subject: Subject| -> (String, Arc<Check>) {
            let check = check.clone();
            (subject.to_string(), Arc::new(move |case| check(case, &subject)))
        };
        let cases = subjects.into_iter().map(case).collect();
        Self { title: title.into(), pipeline: "-O0".to_owned(), required_percent: 100, cases }
    }

    /// Lowers the share of cases that must pass.
    pub fn requiring_percent(self, required_percent: usize) -> Self {
        Self { required_percent, ..self }
    }

    /// Keeps each `every`th of the cases whose name contains one of `filters`, or of all if there
    /// is no filter.
    pub fn narrowed(self, filters: &[String], every: NonZeroUsize) -> Self {
        let is_wanted =
            |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
        Self {
            cases: self
                .cases
                .into_iter()
                .filter(|(name, _)| is_wanted(name))
                .step_by(every.get())
                .collect(),
            ..self
        }
    }
}

/// A copy of each of `groups` for each of `pipelines`.
pub fn for_each_pipeline(pipelines: &[String], groups: &[Group]) -> Vec<Group> {
    let copy = |pipeline: &String, group: &Group| Group {
        title: format!("{} {pipeline}", group.title),
        pipeline: pipeline.clone(),
        ..group.clone()
    };
    pipelines
        .iter()
        .flat_map(|pipeline| groups.iter().map(move |group| copy(pipeline, group)))
        .collect()
}
