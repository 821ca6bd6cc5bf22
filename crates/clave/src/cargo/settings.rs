//! What the parts of `cargo clave` tell each other, through the environment.

use std::ffi::OsString;
use std::path::PathBuf;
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
    /// Where the links to this program are.
    pub programs: PathBuf,
    /// The user's own wrapper around rustc.
    pub wrapper: Option<PathBuf>,
    pub rustdoc: PathBuf,
    /// The process whose standard error gets a line for each link.
    pub listener: Option<u32>,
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
    pub generator: CodeGenerator,
}

impl Inherited for LinkSettings {
    const VARIABLE: &str = "CLAVE_CARGO_LINK";
}
