//! Runs groups in parallel and judges their totals.

use std::time::Instant;

use rayon::prelude::*;

use super::group::{Check, Group};
use crate::process::in_one_line;

/// How a case ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Passed,
    /// The reference tools give no answer to compare with.
    NoReference,
    Failed,
    /// clave panicked, crashed or hung. No threshold forgives that.
    Crashed,
}

/// The results so far.
#[derive(Default)]
pub struct Tally {
    passed: usize,
    failed: usize,
    failed_groups: Vec<String>,
}

impl Tally {
    /// Has `judge` run each case of `group`, and prints the group's result.
    pub fn run(&mut self, group: &Group, judge: impl Fn(&str, &Check) -> Verdict + Sync) {
        if group.cases.is_empty() {
            return;
        }
        let start = Instant::now();
        // The bridge hands out cases in order, so an interrupted run has covered the first ones.
        let verdicts: Vec<_> =
            group.cases.iter().par_bridge().map(|(name, check)| judge(name, &**check)).collect();
        let count = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
        let passed = count(Verdict::Passed);
        let crashed = count(Verdict::Crashed);
        let judged = verdicts.len() - count(Verdict::NoReference);
        let holds = crashed == 0 && passed * 100 >= judged * group.required_percent;
        println!(
            "{}: {} ({passed} of {judged} pass, {}% must; {crashed} crashed, {} without a reference; {:.1?})",
            group.title,
            if holds { "ok" } else { "FAILED" },
            group.required_percent,
            verdicts.len() - judged,
            start.elapsed(),
        );
        self.passed += passed;
        self.failed += judged - passed;
        if !holds {
            self.failed_groups.push(group.title.clone());
        }
    }

    /// Counts a suite whose cases cannot be listed as one failure.
    pub fn fail(&mut self, suite: String, error: &anyhow::Error) {
        println!("FAIL {suite}: {}", in_one_line(&format!("{error:#}")));
        self.failed += 1;
        self.failed_groups.push(suite);
    }

    /// What is wrong, unless something ran and every group met its threshold.
    pub fn shortfall(&self) -> Option<String> {
        if self.passed + self.failed == 0 {
            return Some("no case was checked".to_owned());
        }
        (!self.failed_groups.is_empty())
            .then(|| format!("these groups failed: {}", self.failed_groups.join("; ")))
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} passed, {} failed", self.passed, self.failed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nine_passes_and(last: Verdict, required_percent: usize) -> Tally {
        let group = Group::new("group", 0..10, |_, _| Ok(())).requiring_percent(required_percent);
        let mut tally = Tally::default();
        tally.run(&group, |name, _| if name == "9" { last } else { Verdict::Passed });
        tally
    }

    #[test]
    fn a_threshold_forgives_failures_but_no_crash() {
        assert!(nine_passes_and(Verdict::Failed, 90).shortfall().is_none());
        assert!(nine_passes_and(Verdict::Failed, 91).shortfall().is_some());
        assert!(nine_passes_and(Verdict::Crashed, 50).shortfall().is_some());
    }

    #[test]
    fn a_case_without_a_reference_does_not_count() {
        assert_eq!(nine_passes_and(Verdict::NoReference, 100).to_string(), "9 passed, 0 failed");
    }

    #[test]
    fn checking_nothing_is_a_failure() {
        assert!(Tally::default().shortfall().is_some());
    }
}
