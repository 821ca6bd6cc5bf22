//! What each pass changes, as a unified diff.

use std::fmt::Write;

use clave_db::Moment;
use similar::{Algorithm, ChangeTag, TextDiff};

use crate::messages::printable;

const CONTEXT: usize = 3;
const BOLD: u8 = 1;
const RED: u8 = 31;
const GREEN: u8 = 32;
const CYAN: u8 = 36;

pub fn lines<'a>(before: &'a Moment, after: &'a Moment) -> TextDiff<'a, 'a, 'a, str> {
    TextDiff::configure().algorithm(Algorithm::Patience).diff_lines(&before.text, &after.text)
}

pub fn title(snapshot: &Moment) -> &'static str {
    snapshot.pass.map_or("input", |pass| pass.name())
}

pub fn text(snapshots: &[Moment], coloured: bool) -> String {
    let mut text = String::new();
    let mut line = |style: Option<u8>, line: &str| {
        _ = match style {
            Some(style) if coloured => writeln!(text, "\x1b[{style}m{}\x1b[0m", printable(line)),
            _ => writeln!(text, "{}", printable(line)),
        };
    };
    line(Some(BOLD), "=== input");
    for input in snapshots[0].text.lines() {
        line(None, &format!(" {input}"));
    }
    for (before, after) in snapshots.iter().zip(&snapshots[1..]) {
        line(
            Some(BOLD),
            &format!(
                "=== {}{}",
                title(after),
                if before.text == after.text { " (no change)" } else { "" }
            ),
        );
        for hunk in lines(before, after).unified_diff().context_radius(CONTEXT).iter_hunks() {
            line(Some(CYAN), &hunk.header().to_string());
            for change in hunk.iter_changes() {
                let style = match change.tag() {
                    ChangeTag::Delete => Some(RED),
                    ChangeTag::Insert => Some(GREEN),
                    ChangeTag::Equal => None,
                };
                line(style, &format!("{}{}", change.tag(), change.value().trim_end()));
            }
        }
    }
    text
}
