//! What a client and the daemon say to each other. A connection serves one request.

use std::collections::BTreeSet;
use std::time::Duration;

use clave_db::Level;
use clave_ir::Diagnostic;
use clave_native::{CodeOptions, Compiled, Cut, Toolchain};
use serde::{Deserialize, Serialize};

use crate::messages::Summary;

/// How often a daemon that is at work says so.
pub const HEARTBEAT: Duration = Duration::from_secs(1);

/// The passes that front ends have flags for, as [`Job::skipped_passes`] names them.
pub const LOOP_VECTORIZER: &str = "loop-vectorize";
pub const SLP_VECTORIZER: &str = "slp-vectorizer";

/// One module to optimize and compile.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    /// Tells the module from others, and stays the same when it is built again. It has no bearing
    /// on the result.
    pub name: String,
    /// The names of its files, in the order of the link.
    pub files: Vec<String>,
    #[serde(with = "crate::level::by_name")]
    pub level: Level,
    /// The passes of the level that are left out.
    pub skipped_passes: Vec<String>,
    /// What the linker does with it, if it is a whole program.
    pub program: Option<Boundary>,
    pub code: CodeOptions,
    pub toolchain: Toolchain,
    pub cut: Cut,
}

/// The sets of a [`Program`](clave_native::view::Program).
#[derive(Clone, Serialize, Deserialize)]
pub struct Boundary {
    pub exported: BTreeSet<Vec<u8>>,
    pub replaceable: BTreeSet<Vec<u8>>,
    pub overridden: BTreeSet<Vec<u8>>,
}

/// The result of a [`Job`].
pub struct Done {
    pub compiled: Compiled,
    pub summary: Summary,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// With the digests of its files.
    Compile(Box<Job>, Vec<u128>),
    Status,
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Alive,
    /// The positions of the files that it lacks. The client sends their contents.
    Missing(Vec<usize>),
    /// It would like another thread. The client says with a `bool` whether it has a token for one.
    Acquire,
    Release,
    /// The objects travel beside it.
    Done(Receipt),
    Failed(Words),
    Status(String),
}

/// A [`Done`] without its objects.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    triple: String,
    promoted: Vec<Vec<u8>>,
    compiled: usize,
    warnings: Vec<Words>,
    summary: Summary,
}

/// What a diagnostic says.
#[derive(Serialize, Deserialize)]
pub struct Words {
    message: String,
    help: Option<String>,
}

impl Receipt {
    pub fn of(done: &Done) -> Self {
        let Compiled { target, promoted, compiled, warnings, .. } = &done.compiled;
        Self {
            triple: target.triple().to_owned(),
            promoted: promoted.iter().map(|name| name.bytes().to_vec()).collect(),
            compiled: *compiled,
            warnings: warnings.iter().map(Words::of).collect(),
            summary: done.summary.clone(),
        }
    }

    pub fn with_objects(self, objects: Vec<bytes::Bytes>) -> Done {
        let compiled = Compiled {
            target: clave_ir::Target::parse(&self.triple),
            objects,
            promoted: self.promoted.iter().map(clave_ir::Name::new).collect(),
            compiled: self.compiled,
            warnings: self.warnings.into_iter().map(Words::warning).collect(),
        };
        Done { compiled, summary: self.summary }
    }
}

impl Words {
    pub fn of(diagnostic: &Diagnostic) -> Self {
        Self { message: diagnostic.message.clone(), help: diagnostic.help.clone() }
    }

    pub fn error(self) -> Diagnostic {
        Diagnostic { help: self.help, ..Diagnostic::error("clave::compile", self.message) }
    }

    fn warning(self) -> Diagnostic {
        Diagnostic { help: self.help, ..Diagnostic::warning("clave::tool", self.message) }
    }
}
