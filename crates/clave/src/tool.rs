//! The dialects and passes that the commands work with.

use std::process::ExitCode;

use clave_db::{Level, Options, Pass, Pipeline};
use clave_ir::{Diagnostic, Dialect, Dialects};

use crate::environment::executable_stamp;
use crate::files::wrong_call;

/// A program with clave's commands, and the dialects and passes that it knows.
#[derive(Clone)]
pub struct Tool {
    pub(crate) name: &'static str,
    pub(crate) version: &'static str,
    /// Tells this program from all others, which must not share results with it.
    pub(crate) build: String,
    pub(crate) passes: Vec<&'static Pass>,
    pub(crate) pipeline: fn(Level) -> Pipeline,
    dialects: Dialects,
}

impl Tool {
    /// A program of this name and version, which starts out with clave's dialects and passes.
    pub fn new(name: &'static str, version: &'static str) -> Self {
        Self { name, version, build: executable_stamp(), ..Self::clave() }
    }

    /// clave itself.
    #[doc(hidden)]
    pub fn clave() -> Self {
        Self {
            name: "clave",
            version: env!("CARGO_PKG_VERSION"),
            build: env!("CLAVE_BUILD").to_owned(),
            passes: clave_db::named_passes(&Dialects::default()),
            pipeline: Pipeline::from,
            dialects: Dialects::default(),
        }
    }

    /// Lets inputs use `dialect`, and the command line name its passes.
    pub fn with_dialect(mut self, dialect: &'static Dialect) -> Self {
        self.dialects = self.dialects.with(dialect);
        for pass in clave_db::named_passes(&self.dialects) {
            if !self.passes.contains(&pass) {
                self.passes.push(pass);
            }
        }
        self
    }

    /// Lets the command line name `pass`.
    pub fn with_pass(mut self, pass: &'static Pass) -> Self {
        self.passes.push(pass);
        self
    }

    /// Has `pipeline` say which passes each level runs.
    pub fn with_levels(self, pipeline: fn(Level) -> Pipeline) -> Self {
        Self { pipeline, ..self }
    }

    /// Runs the command that the arguments of the process name.
    pub fn main(&self) -> ExitCode {
        crate::commands::main(self)
    }

    /// Whether the first argument of the process names a command. A program that has a command
    /// line of its own leaves just those calls to [`main`](Self::main).
    pub fn is_called(&self) -> bool {
        let word = std::env::args_os().nth(1).unwrap_or_default();
        word == "help" || crate::commands::grammar(self).find_subcommand(word).is_some()
    }

    /// The options of a database with this tool's dialects, at the default level.
    pub(crate) fn options(&self) -> Options {
        Options {
            dialects: self.dialects.clone(),
            pipeline: (self.pipeline)(Level::default()),
            ..Options::default()
        }
    }

    pub(crate) fn pass_names(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.passes.iter().flat_map(|pass| pass.names).copied()
    }

    /// The pass that answers to `name`.
    pub(crate) fn pass(&self, name: &str) -> Result<&'static Pass, Diagnostic> {
        let name = name.trim();
        if let Some(pass) = self.passes.iter().find(|pass| pass.names.contains(&name)) {
            return Ok(pass);
        }
        let names: Vec<_> = self.passes.iter().map(|pass| pass.name()).collect();
        let help = format!("the passes are {}", names.join(", "));
        let error = wrong_call(format!("there is no pass `{name}`"), &help);
        Err(error.suggest(name, self.pass_names()))
    }
}
