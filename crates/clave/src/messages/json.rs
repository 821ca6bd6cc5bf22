//! One event a line on standard output.

use std::time::Duration;

use clave_db::{Build, Excerpt, Report};
use serde::Serialize;

use crate::files::write_standard_output;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event<'a> {
    Diagnostic {
        severity: &'static str,
        code: &'static str,
        message: &'a str,
        file: Option<&'a str>,
        line: Option<usize>,
        column: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        help: Option<&'a str>,
    },
    Finished {
        ok: bool,
        functions: usize,
        optimized: Vec<&'a str>,
        ms: f64,
    },
}

pub fn reports(reports: &[Report]) {
    let mut last: Option<(&Excerpt, usize)> = None;
    emit(reports.iter().map(|report| {
        let place = report.excerpts.first();
        let line = place.map(|place| {
            last.map_or_else(|| place.line(), |(last, line)| place.line_after(last, line))
        });
        last = place.zip(line);
        Event::Diagnostic {
            severity: if report.is_error() { "error" } else { "warning" },
            code: report.code,
            message: &report.message,
            file: place.map(|place| place.path.as_str()),
            line,
            column: place.map(Excerpt::column),
            help: report.help.as_deref(),
        }
    }));
}

pub fn finished(build: &Build, time: Duration) {
    let ms = (time.as_secs_f64() * 1e4).round() / 10.0;
    emit([Event::Finished {
        ok: build.is_ok(),
        functions: build.functions,
        optimized: build.optimized(),
        ms,
    }]);
}

fn emit<'a>(events: impl IntoIterator<Item = Event<'a>>) {
    let line = |event| serde_json::to_string(&event).expect("an event is plain data") + "\n";
    // If the events cannot be delivered, neither could one that says so.
    _ = write_standard_output(events.into_iter().map(line).collect::<String>().as_bytes());
}
