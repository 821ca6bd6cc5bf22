//! The one line that says what a build did, and where its time went.

use std::fmt;
use std::time::Duration;

use clave_db::Build;
use clave_native::Compiled;
use serde::{Deserialize, Serialize};

use super::printable;

/// How many functions are named. More are counted.
const NAMED: usize = 3;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    /// The first few of the functions on which passes ran.
    names: Vec<String>,
    optimized: usize,
    reused: usize,
    pub time: Duration,
    pub native: Option<NativeWork>,
}

/// The part of a build that came after the optimizer.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct NativeWork {
    pub units: usize,
    pub compiled: usize,
    pub compiling: Duration,
    pub linking: Duration,
}

impl NativeWork {
    pub fn add(&mut self, compiled: &Compiled, compiling: Duration) {
        self.units += compiled.objects.len();
        self.compiled += compiled.compiled;
        self.compiling += compiling;
    }
}

impl Summary {
    pub fn new<T>(build: &Build<T>, native: Option<NativeWork>, time: Duration) -> Self {
        let optimized = build.optimized();
        Self {
            names: optimized.iter().take(NAMED).map(|name| clave_db::demangled(name)).collect(),
            optimized: optimized.len(),
            reused: build.functions.saturating_sub(optimized.len()),
            time,
            native,
        }
    }

    /// Counts `time` as spent on the link.
    pub fn add_linking(&mut self, time: Duration) {
        self.native.get_or_insert_default().linking += time;
        self.time += time;
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        let ran = match self.optimized {
            0 => "nothing".to_owned(),
            1..=NAMED => printable(&self.names.join(", ")),
            count => format!("{count} functions"),
        };
        write!(formatter, "optimized {ran}, reused {} in {:.1} ms", self.reused, ms(self.time))?;
        let Some(NativeWork { units, compiled, compiling, linking }) = self.native else {
            return Ok(());
        };
        write!(
            formatter,
            " (optimizer {:.1}, compiling {compiled} of {units} units {:.1}, linking {:.1})",
            ms(self.time.saturating_sub(compiling + linking)),
            ms(compiling),
            ms(linking),
        )
    }
}
