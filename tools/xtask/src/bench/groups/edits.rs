//! How far different edits of the source code reach, once the compiler has written the module anew.

use anyhow::Result;

use super::watch::regenerated;
use crate::bench::Bench;
use crate::bench::source_edits::SourceEdit;
use crate::bench::table::{Amount, Goal, Row, Table};

/// Whether the text of an edit comes or goes.
#[derive(PartialEq)]
enum Direction {
    Added,
    Removed,
}

const EDITS: [(&str, SourceEdit, Direction, Goal); 8] = [
    ("a new line", SourceEdit::SQLITE_LINE, Direction::Added, Goal::AtMost(3.0)),
    ("a new line", SourceEdit::SQLITE_DEBUG_LINE, Direction::Added, Goal::AtMost(3.0)),
    ("a new function", SourceEdit::SQLITE_FUNCTION, Direction::Added, Goal::None),
    ("a removed function", SourceEdit::SQLITE_FUNCTION, Direction::Removed, Goal::None),
    ("a new struct field", SourceEdit::SQLITE_FIELD, Direction::Added, Goal::None),
    ("a new line", SourceEdit::LUA_LINE, Direction::Added, Goal::None),
    ("a new line", SourceEdit::CXX_LINE, Direction::Added, Goal::None),
    ("a new line", SourceEdit::RUST_LINE, Direction::Added, Goal::None),
];

/// The number of functions that each edit has optimized again, and its time.
pub fn reach(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    for (title, edit, direction, goal) in EDITS {
        for program in bench.corpus.select(&[edit.program]) {
            table.add(format_args!("{program}: {title}"), |name| {
                let mut versions = edit.pinned().versions(bench, 1)?;
                if direction == Direction::Removed {
                    versions.reverse();
                }
                let rebuild = regenerated(bench, &versions, "-O1")?;
                Ok([
                    Row::alone(
                        format_args!("{name}, functions"),
                        Amount::Count(rebuild.optimized),
                        goal,
                    ),
                    Row::alone(
                        format_args!("{name}, time"),
                        Amount::Time(rebuild.cost.time),
                        Goal::None,
                    ),
                ])
            });
        }
    }
    Ok(())
}
