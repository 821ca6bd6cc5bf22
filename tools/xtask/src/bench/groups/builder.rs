//! What an edit of one built function costs under the JIT. The example `replacing` of the `clave`
//! crate has the program, and does the timing.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::bench::table::{Amount, Goal, Row, Table};
use crate::clave::Profile;
use crate::process::Process;

const FUNCTIONS: usize = 10_000;
const RUNS: usize = 3;

/// Each edit by the example's word for it, with its name in the table and its goal.
const EDITS: [(&str, &str, Goal); 5] = [
    ("public", "replacing a public one with two callers", Goal::AtLeast(100.0)),
    ("first-replacement", "the first such replacement", Goal::AtLeast(100.0)),
    ("private", "replacing a private one with one caller", Goal::AtLeast(100.0)),
    ("added", "adding a public one", Goal::AtLeast(100.0)),
    ("removed", "removing one, which visits all", Goal::None),
];

/// Each edit beside the first build, and each of them beside a module of a tenth of the size.
pub fn figures(table: &mut Table<'_>) -> Result<()> {
    table.add(format_args!("{FUNCTIONS} functions"), |name| {
        let example = Process::new(Profile::Release.build_example("replacing")?);
        let full = Runs::of(&example, FUNCTIONS)?;
        let tenth = Runs::of(&example, FUNCTIONS / 10)?;
        let mut rows = Vec::new();
        for (word, edit, goal) in EDITS {
            let (ours, first) = (full.time(word)?.into(), full.time("first")?.into());
            rows.push(Row::speed(format_args!("{name}, {edit}"), ours, "first build", first, goal));
        }
        for (word, edit, _) in [("first", "first build", Goal::None), EDITS[0], EDITS[4]] {
            let (ours, theirs) = (Amount::Time(full.time(word)?), Amount::Time(tenth.time(word)?));
            let name = format_args!("{name}, {edit}, growth");
            rows.push(Row::share(name, ours, "a tenth", theirs, Goal::AtMost(15.0)));
        }
        Ok(rows)
    });
    Ok(())
}

/// What the example has printed in several runs.
struct Runs(String);

impl Runs {
    fn of(example: &Process, functions: usize) -> Result<Self> {
        let mut output = Vec::new();
        for _ in 0..RUNS {
            output.extend(example.clone().arg(functions).run()?);
        }
        Ok(Self(String::from_utf8(output)?))
    }

    /// The median of the times that the example calls `word`.
    fn time(&self, word: &str) -> Result<Duration> {
        let lines = self.0.lines().filter_map(|line| line.strip_prefix(word)?.strip_prefix(' '));
        let mut times = lines.map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        times.sort_by(f64::total_cmp);
        let median = times.get(times.len() / 2).with_context(|| format!("no time for {word}"))?;
        Ok(Duration::from_secs_f64(*median))
    }
}
