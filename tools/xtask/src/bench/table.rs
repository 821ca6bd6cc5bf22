//! A Markdown table of figures, each beside its peer's and its goal.

use std::fmt::{Display, Formatter};
use std::time::Duration;

use anyhow::Result;

use super::measure::Cost;
use crate::process::in_one_line;

const HEADER: [&str; 7] =
    ["Figure", "clave", "Peer", "Peer's", "Ratio", "Goal", "Peak memory, clave / peer"];
/// How many characters of an error are shown.
const SHOWN_ERROR: usize = 300;

/// A measured amount.
#[derive(Clone, Copy)]
pub enum Amount {
    Time(Duration),
    Bytes(u64),
    Count(usize),
    /// A ratio that stands alone.
    Factor(f64),
}

impl Amount {
    /// The amount in its base unit.
    pub fn number(self) -> f64 {
        match self {
            Self::Time(time) => time.as_secs_f64(),
            Self::Bytes(bytes) => bytes as f64,
            Self::Count(count) => count as f64,
            Self::Factor(factor) => factor,
        }
    }
}

impl Display for Amount {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> std::fmt::Result {
        let (number, unit) = match (self, self.number()) {
            (Self::Count(count), _) => return write!(formatter, "{count}"),
            (Self::Time(_), seconds @ ..1e-6) => (seconds * 1e9, " ns"),
            (Self::Time(_), seconds @ ..1e-3) => (seconds * 1e6, " µs"),
            (Self::Time(_), seconds @ ..1.0) => (seconds * 1e3, " ms"),
            (Self::Time(_), seconds) => (seconds, " s"),
            (Self::Bytes(_), bytes @ ..1e6) => (bytes / 1e3, " kB"),
            (Self::Bytes(_), bytes) => (bytes / 1e6, " MB"),
            (Self::Factor(_), factor) => (factor, "×"),
        };
        let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
        write!(formatter, "{number:.decimals$}{unit}")
    }
}

/// A bound on a row's ratio, or on its amount if it has no peer.
#[derive(Clone, Copy)]
pub enum Goal {
    None,
    AtLeast(f64),
    AtMost(f64),
}

impl Goal {
    fn judge(self, figure: f64) -> String {
        let (bound, is_met) = match self {
            Self::None => return String::new(),
            Self::AtLeast(bound) => (format!("≥ {bound}"), figure >= bound),
            Self::AtMost(bound) => (format!("≤ {bound}"), figure <= bound),
        };
        if is_met { bound } else { format!("{bound}, **missed**") }
    }
}

/// One figure.
pub struct Row([String; HEADER.len()]);

impl Row {
    /// How many times as fast as `peer` clave is.
    pub fn speed(name: impl Display, ours: Cost, peer: &str, theirs: Cost, goal: Goal) -> Self {
        let bytes = |cost: Cost| {
            cost.peak_bytes.map_or("–".to_owned(), |bytes| Amount::Bytes(bytes).to_string())
        };
        let has_memory = ours.peak_bytes.or(theirs.peak_bytes).is_some();
        let memory =
            if has_memory { format!("{} / {}", bytes(ours), bytes(theirs)) } else { String::new() };
        let ratio = theirs.time.div_duration_f64(ours.time);
        let [ours, theirs] = [ours, theirs].map(|cost| Amount::Time(cost.time).to_string());
        let shown_ratio = format!("{} as fast", Amount::Factor(ratio));
        Self([
            name.to_string(),
            ours,
            peer.to_owned(),
            theirs,
            shown_ratio,
            goal.judge(ratio),
            memory,
        ])
    }

    /// How many times the peak memory of `peer` clave needs.
    pub fn memory(name: impl Display, ours: Cost, peer: &str, theirs: Cost, goal: Goal) -> Self {
        let peak = |cost: Cost| Amount::Bytes(cost.peak_bytes.unwrap_or(0));
        Self::share(name, peak(ours), peer, peak(theirs), goal)
    }

    /// How many times the amount of `peer` clave's is.
    pub fn share(name: impl Display, ours: Amount, peer: &str, theirs: Amount, goal: Goal) -> Self {
        let ratio = ours.number() / theirs.number();
        let [ours, theirs, shown_ratio] =
            [ours, theirs, Amount::Factor(ratio)].map(|amount| amount.to_string());
        Self([
            name.to_string(),
            ours,
            peer.to_owned(),
            theirs,
            shown_ratio,
            goal.judge(ratio),
            String::new(),
        ])
    }

    /// An amount that has no peer.
    pub fn alone(name: impl Display, ours: Amount, goal: Goal) -> Self {
        let [peer, theirs, ratio, memory] = Default::default();
        Self([
            name.to_string(),
            ours.to_string(),
            peer,
            theirs,
            ratio,
            goal.judge(ours.number()),
            memory,
        ])
    }
}

/// The figures of one group.
pub struct Table<'a> {
    filters: &'a [String],
    rows: Vec<Row>,
    failures: Vec<String>,
}

impl<'a> Table<'a> {
    /// A table for the figures whose name contains one of `filters`, or for all if there is no
    /// filter.
    pub fn new(filters: &'a [String]) -> Self {
        Self { filters, rows: Vec::new(), failures: Vec::new() }
    }

    /// Adds the rows that `measure` gives for the figure `name`, if it is wanted. A failure does
    /// not stop the others.
    pub fn add<Rows>(&mut self, name: impl Display, measure: impl FnOnce(&str) -> Result<Rows>)
    where
        Rows: IntoIterator<Item = Row>,
    {
        let name = name.to_string();
        if self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter)) {
            match measure(&name) {
                Ok(rows) => self.rows.extend(rows),
                Err(error) => self.fail(&name, &error),
            }
        }
    }

    /// Notes that `name` could not be measured.
    pub fn fail(&mut self, name: &str, error: &anyhow::Error) {
        self.failures.push(format!("{name}: {:.SHOWN_ERROR$}", in_one_line(&format!("{error:#}"))));
    }

    /// Whether a figure could not be measured.
    pub fn has_failure(&self) -> bool {
        !self.failures.is_empty()
    }

    /// Whether no figure was wanted.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.failures.is_empty()
    }
}

impl Display for Table<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> std::fmt::Result {
        // Columns that no row fills are left out.
        let width = |column: usize| {
            self.rows.iter().map(|row| row.0[column].chars().count()).max().unwrap_or(0)
        };
        let columns = (0..HEADER.len()).filter(|&column| width(column) > 0);
        let columns: Vec<_> =
            columns.map(|column| (column, width(column).max(HEADER[column].len()))).collect();
        let line = |cell: &dyn Fn(usize, usize) -> String| {
            let cells =
                columns.iter().map(|&(column, width)| format!("| {:width$} ", cell(column, width)));
            cells.collect::<String>() + "|"
        };
        let mut lines = Vec::new();
        if !self.rows.is_empty() {
            lines.push(line(&|column, _| HEADER[column].to_owned()));
            lines.push(line(&|_, width| "-".repeat(width)));
            lines.extend(self.rows.iter().map(|row| line(&|column, _| row.0[column].clone())));
        }
        lines.extend(self.failures.iter().map(|failure| format!("\n**Failed:** {failure}")));
        formatter.write_str(&lines.join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_shows_ratios_missed_goals_and_failures() {
        let [ours, theirs] =
            [250, 2000].map(|milliseconds| Duration::from_millis(milliseconds).into());
        let mut table = Table::new(&[]);
        table.add("cold", |name| Ok([Row::speed(name, ours, "opt", theirs, Goal::AtLeast(10.0))]));
        table.add("warm", |_| Err::<[Row; 0], _>(anyhow::anyhow!("no\nluck")));
        let expected = "\
| Figure | clave  | Peer | Peer's | Ratio         | Goal             |
| ------ | ------ | ---- | ------ | ------------- | ---------------- |
| cold   | 250 ms | opt  | 2.00 s | 8.00× as fast | ≥ 10, **missed** |

**Failed:** warm: no luck";
        assert_eq!(table.to_string(), expected);
    }
}
