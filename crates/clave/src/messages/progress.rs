//! A progress bar for builds that take long enough to need one.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use clave_db::Progress;
use indicatif::{ProgressBar, ProgressStyle};

const DELAY: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(80);

/// Runs `build`, and meanwhile shows its `progress` if standard error is a terminal.
pub fn with_progress_bar<T>(progress: &Progress, build: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return build();
    }
    std::thread::scope(|scope| {
        let (_running, ended) = channel::<()>();
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg:>10} [{bar:40}] {percent}%")
                .expect("the template is valid");
            let bar = ProgressBar::no_length().with_style(style.progress_chars("=> "));
            let mut pause = DELAY;
            while ended.recv_timeout(std::mem::replace(&mut pause, REFRESH))
                == Err(RecvTimeoutError::Timeout)
            {
                let (phase, done, total) = progress.read();
                bar.set_message(phase);
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            }
            bar.finish_and_clear();
        });
        build()
    })
}
