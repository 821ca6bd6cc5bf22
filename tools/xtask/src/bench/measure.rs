//! The wall time and peak memory of whole processes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Bench;
use crate::process::Process;

/// What a piece of work took.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// By the clock.
    pub time: Duration,
    /// The largest resident size of any one process, if it was measured.
    pub peak_bytes: Option<u64>,
}

impl Cost {
    /// Runs `process` once.
    pub fn of(process: &Process) -> Result<Self> {
        // A child of this process would inherit its peak, so the small GNU time stands between.
        let outcome =
            process.clone().under(Process::new("time").arg("--format=\n%M")).attempt(&[])?;
        let outcome = outcome.successful().with_context(|| process.program().to_owned())?;
        let kilobytes: u64 =
            outcome.stderr.lines().next_back().context("GNU time printed nothing")?.parse()?;
        Ok(Self { time: outcome.elapsed, peak_bytes: Some(kilobytes * 1024) })
    }

    /// The median time and the highest peak of `costs`.
    pub fn typical(costs: &[Self]) -> Self {
        let peak_bytes = costs.iter().filter_map(|cost| cost.peak_bytes).max();
        Self { time: median(costs.iter().map(|cost| cost.time)), peak_bytes }
    }

    /// This work followed by `next`.
    pub fn then(self, next: Self) -> Self {
        Self { time: self.time + next.time, peak_bytes: self.peak_bytes.max(next.peak_bytes) }
    }
}

impl From<Duration> for Cost {
    fn from(time: Duration) -> Self {
        Self { time, peak_bytes: None }
    }
}

/// The middle one of `samples`, or the greater of the middle two.
pub fn median<Sample: Ord + Copy + Default>(samples: impl IntoIterator<Item = Sample>) -> Sample {
    let mut samples: Vec<_> = samples.into_iter().collect();
    samples.sort_unstable();
    samples.get(samples.len() / 2).copied().unwrap_or_default()
}

/// The mean that suits ratios.
pub fn geometric_mean(ratios: &[f64]) -> f64 {
    let logarithms: f64 = ratios.iter().map(|ratio| ratio.ln()).sum();
    (logarithms / ratios.len() as f64).exp()
}

/// Costs by command line.
pub type Memo = RefCell<HashMap<String, Cost>>;

impl Bench {
    /// The typical cost of `process` over the chosen number of runs.
    pub fn measure(&self, process: &Process) -> Result<Cost> {
        Ok(Cost::typical(&(0..self.runs).map(|_| Cost::of(process)).collect::<Result<Vec<_>>>()?))
    }

    /// What `measure` gives for `process`, unless an earlier figure has asked for the same command
    /// line.
    pub fn shared(
        &self,
        process: &Process,
        measure: impl FnOnce(&Process) -> Result<Cost>,
    ) -> Result<Cost> {
        let line = process.to_string();
        if let Some(&cost) = self.memo.borrow().get(&line) {
            return Ok(cost);
        }
        let cost = measure(process)?;
        self.memo.borrow_mut().insert(line, cost);
        Ok(cost)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_moves_the_peak_but_not_the_time() {
        let costs =
            [2, 90, 1].map(|size| Cost { time: Duration::from_secs(size), peak_bytes: Some(size) });
        let typical = Cost::typical(&costs);
        assert_eq!((typical.time.as_secs(), typical.peak_bytes), (2, Some(90)));
    }
}
