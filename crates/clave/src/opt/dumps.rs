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
            for (_, when, snapshot) in
                [(flags.prints_before, "Before", before), (flags.prints_after, "After", after)]
                    .iter()
                    .filter(|dump| dump.0)
            {
                let name = name.escape_debug();
                let text = &snapshot.text;
                say(&match language {
                    Language::Llvm => format!("; *** IR Dump {when} {pass} on {name} ***\n{text}"),
                    Language::Mlir => {
                        format!("// -----// IR Dump {when} {pass} on {name} //----- //\n{text}\n")
                    }
                });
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
