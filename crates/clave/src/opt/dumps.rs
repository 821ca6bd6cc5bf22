//! The IR around each pass, and the time that each takes, on standard error.

use std::fmt::Write;
use std::time::Duration;

use clave_db::{Database, Detail, Language, Moment};

use super::flags::Flags;
use crate::messages::say;

pub fn write(database: &mut Database, flags: &Flags, language: Language) {
    let prints = flags.prints_before || flags.prints_after;
    if !prints && !flags.prints_times {
        return;
    }
    let mut times: Vec<(&str, Duration)> = Vec::new();
    for item in database.inspect() {
        let snapshots = item.replay(if prints { Detail::Text } else { Detail::Times });
        let name = item.name();
        for (before, after @ Moment { pass, time, .. }) in snapshots.iter().zip(&snapshots[1..]) {
            let pass = pass.map_or("", |pass| pass.name());
            if flags.prints_before {
                dump(language, &format!("Before {pass}"), &name, before);
            }
            if flags.prints_after {
                dump(language, &format!("After {pass}"), &name, after);
            }
            match times.iter_mut().find(|row| row.0 == pass) {
                Some(row) => row.1 += *time,
                None => times.push((pass, *time)),
            }
        }
    }
    if flags.prints_times {
        say(&time_table(times));
    }
}

fn dump(language: Language, when: &str, name: &str, moment: &Moment) {
    let title = format!("IR Dump {when} on {}", name.escape_debug());
    let text = &moment.text;
    say(&match language {
        Language::Llvm => format!("; *** {title} ***\n{text}"),
        Language::Mlir => format!("// -----// {title} //----- //\n{text}\n"),
    });
}

fn time_table(mut times: Vec<(&str, Duration)>) -> String {
    times.sort_by_key(|row| std::cmp::Reverse(row.1));
    let total: Duration = times.iter().map(|row| row.1).sum();
    let mut text = "Pass execution timing report\n".to_owned();
    for (pass, time) in times.into_iter().chain([("Total", total)]) {
        let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
        _ = writeln!(text, "  {:9.4} s ({share:5.1}%)  {pass}", time.as_secs_f64());
    }
    text
}
