//! What the parts of `cargo clave` tell each other, through the environment.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use clave_db::Level;
use clave_ir::Diagnostic;
use clave_native::CodeGenerator;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::environment::variable;

/// A value that goes from a process to its descendants.
pub trait Inherited: Serialize + DeserializeOwned {
    const VARIABLE: &str;

    fn text(&self) -> String {
        serde_json::to_string(self).expect("cargo's paths are UTF-8")
    }

    fn give_to(&self, command: &mut Command) {
        command.env(Self::VARIABLE, self.text());
    }

    fn inherit() -> Result<Self, Diagnostic> {
        let text = variable(Self::VARIABLE).unwrap_or_default();
        serde_json::from_slice(text.as_encoded_bytes()).map_err(|_| {
            Diagnostic::error("clave::usage", "this program is started only by `cargo clave`")
        })
    }
}

/// For the programs that cargo starts. None of it bears on what they write.
#[derive(Serialize, Deserialize)]
pub struct Surroundings {
    /// The target folder of clave's builds.
    pub folder: PathBuf,
    /// Where the links to this program are.
    pub programs: PathBuf,
    /// The user's own wrapper around rustc.
    pub wrapper: Option<PathBuf>,
    pub rustdoc: PathBuf,
    /// The process whose standard error gets a line for each link.
    pub listener: Option<u32>,
}

impl Surroundings {
    /// Whether `path` belongs to this build. A cargo that the build starts, or that its programs
    /// do, inherits the wrapper too. Its folder is elsewhere, or is deeper inside this one.
    pub fn owns(&self, path: &Path, names_target: bool) -> bool {
        let (Ok(path), Ok(folder)) = (path.canonicalize(), self.folder.canonicalize()) else {
            return false;
        };
        let Ok(inside) = path.strip_prefix(&folder) else { return false };
        // cargo keeps a lock in each PROFILE or TRIPLE/PROFILE.
        let profile = inside.ancestors().find(|it| folder.join(it).join(".cargo-lock").exists());
        profile.is_none_or(|profile| profile.iter().count() == 1 + usize::from(names_target))
    }
}

impl Inherited for Surroundings {
    const VARIABLE: &str = "CLAVE_CARGO";
}

/// The user's flags for rustc, if they have named no target. cargo then gives them to build scripts
/// and procedural macros too, which it does not once a target is named.
#[derive(Serialize, Deserialize)]
pub struct HostFlags(pub Vec<String>);

impl Inherited for HostFlags {
    const VARIABLE: &str = "CLAVE_CARGO_HOST_FLAGS";
}

/// The file for cargo's question to rustc, while cargo is run only to learn its settings.
#[derive(Serialize, Deserialize)]
pub struct Probe(pub PathBuf);

impl Inherited for Probe {
    const VARIABLE: &str = "CLAVE_CARGO_PROBE";
}

/// What decides a program's code, besides what cargo knows of.
#[derive(Serialize, Deserialize)]
pub struct Optimizer {
    /// The build of clave.
    pub build: String,
    pub generator: CodeGenerator,
    /// Whether the profile is `dev` or `test`.
    pub is_for_development: bool,
}

impl Inherited for Optimizer {
    const VARIABLE: &str = "CLAVE_CARGO_OPTIMIZER";
}

/// A library's debug information depends on this, and on nothing else of the [`Optimizer`].
impl Inherited for CodeGenerator {
    const VARIABLE: &str = "CLAVE_CARGO_GENERATOR";
}

/// For one link.
#[derive(Serialize, Deserialize)]
pub struct LinkSettings {
    /// The linker that rustc would have run.
    pub driver: OsString,
    #[serde(with = "crate::level::by_name")]
    pub level: Level,
    /// Whether the standard library is optimized with the program, as it is under fat LTO.
    pub takes_in_std: bool,
    pub skipped_passes: Vec<String>,
    pub code_model: Option<String>,
    pub generator: CodeGenerator,
}

impl Inherited for LinkSettings {
    const VARIABLE: &str = "CLAVE_CARGO_LINK";
}
