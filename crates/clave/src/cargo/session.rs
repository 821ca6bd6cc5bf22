//! Sets cargo up to run this program in place of rustc and rustdoc.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_config2::Config;
use cargo_metadata::{Metadata, MetadataCommand};
use clave_ir::Diagnostic;
use clave_native::{CodeGenerator, Scratch};

use super::command_line::CommandLine;
use super::settings::{HostFlags, Inherited, Optimizer, Surroundings};
use super::{LINKER, RUSTC, RUSTDOC, cannot_run};
use crate::Tool;
use crate::environment::variable;
use crate::files::wrong_call;
use crate::native::chosen_generator;

pub struct Session {
    /// The target folder of clave's builds.
    pub folder: PathBuf,
    scratch: Option<Scratch>,
    /// The target to name, unless the user has named one.
    host: Option<String>,
    surroundings: Surroundings,
    host_flags: HostFlags,
    optimizer: Optimizer,
}

impl Session {
    pub fn new(tool: &Tool, line: &CommandLine) -> Result<Self, Diagnostic> {
        if line.settings.iter().any(|setting| setting.contains("rustc-wrapper")) {
            let help = "name the wrapper in RUSTC_WRAPPER, or in .cargo/config.toml";
            return Err(wrong_call("`cargo clave` cannot take a wrapper from --config", help));
        }
        let mut scratch = None;
        let folder = match &line.target_folder {
            Some(folder) => std::path::absolute(folder).map_err(unusable)?.join("clave"),
            None if line.has_workspace() => {
                metadata(line, &["--no-deps"])?.target_directory.join("clave").into()
            }
            None => scratch.insert(Scratch::new()?).path().to_owned(),
        };

        let config = Config::load().map_err(misconfigured)?;
        let has_target = line.names_target
            || config.build.target.is_some()
            || line.settings.iter().any(|setting| setting.starts_with("build.target="));
        let mut host = None;
        let mut host_flags = Vec::new();
        if !has_target {
            let triple = config.host_triple().map_err(misconfigured)?;
            host_flags = config.rustflags(triple).map_err(misconfigured)?.unwrap_or_default().flags;
            host = Some(triple.to_owned());
        }
        // Under an outer `cargo clave`, the user's programs are the ones that it has noted.
        let outer = Surroundings::inherit().ok();
        let is_own = |path: &PathBuf| path.ends_with(RUSTC) || path.ends_with(RUSTDOC);
        let mut wrapper = config.build.rustc_wrapper.clone();
        let mut rustdoc = config.build.rustdoc.clone().unwrap_or_else(|| "rustdoc".into());
        if let Some(outer) = outer {
            if wrapper.as_ref().is_some_and(is_own) {
                wrapper = outer.wrapper;
            }
            if is_own(&rustdoc) {
                rustdoc = outer.rustdoc;
            }
        }
        let programs = link_programs(&folder).map_err(unusable)?;
        let listener = if line.is_quiet { None } else { Some(std::process::id()) };
        let is_for_development = matches!(&*line.profile, "dev" | "test");
        let usual_generator =
            if is_for_development { CodeGenerator::Cranelift } else { CodeGenerator::Llvm };
        Ok(Self {
            folder,
            scratch,
            host,
            surroundings: Surroundings { programs, wrapper, rustdoc, listener },
            host_flags: HostFlags(host_flags),
            optimizer: Optimizer {
                build: tool.build.clone(),
                generator: chosen_generator(None)?.unwrap_or(usual_generator),
                is_for_development,
            },
        })
    }

    /// Whether its folder goes when it does.
    pub fn is_temporary(&self) -> bool {
        self.scratch.is_some()
    }

    /// The call of cargo that `line` stands for.
    pub fn cargo(&self, line: &CommandLine) -> Command {
        let mut cargo = Command::new(cargo_program());
        cargo.arg(line.command).arg("--target-dir").arg(&self.folder);
        // A JSON string is one of TOML's too.
        let folder = serde_json::Value::from(self.folder.to_string_lossy());
        cargo.arg("--config").arg(format!("build.build-dir={folder}"));
        if let Some(host) = &self.host
            && line.command != "clean"
        {
            cargo.args(["--target", host]);
        }
        cargo.args(&line.arguments);
        cargo.env("RUSTC_WRAPPER", self.surroundings.programs.join(RUSTC));
        cargo.env("RUSTDOC", self.surroundings.programs.join(RUSTDOC));
        if variable("CARGO_INCREMENTAL").is_none() {
            cargo.env("CARGO_INCREMENTAL", "1");
        }
        self.surroundings.give_to(&mut cargo);
        self.host_flags.give_to(&mut cargo);
        self.optimizer.give_to(&mut cargo);
        self.optimizer.generator.give_to(&mut cargo);
        cargo
    }
}

/// What `cargo metadata` says of the workspace that `line` is for.
pub fn metadata(line: &CommandLine, options: &[&str]) -> Result<Metadata, Diagnostic> {
    let mut cargo = Command::new(cargo_program());
    cargo.args(["metadata", "--format-version=1"]).args(options).stderr(Stdio::inherit());
    if let Some(manifest) = &line.manifest {
        cargo.args(["--manifest-path", manifest]);
    }
    for setting in &line.settings {
        cargo.args(["--config", setting]);
    }
    let output = cargo.output().map_err(|cause| cannot_run(&cargo, &cause))?;
    MetadataCommand::parse(String::from_utf8_lossy(&output.stdout))
        .map_err(|_| Diagnostic::error("clave::tool", "cargo cannot read the workspace"))
}

fn cargo_program() -> PathBuf {
    variable("CARGO").map_or_else(|| "cargo".into(), PathBuf::from)
}

/// Links this program into `folder` under the name of each of its parts, and gives the folder of
/// those links. Each installation has its own, so that two can work on one project.
fn link_programs(folder: &Path) -> io::Result<PathBuf> {
    let own = std::env::current_exe()?;
    let hash = xxhash_rust::xxh3::xxh3_64(own.as_os_str().as_encoded_bytes());
    let programs = folder.join(format!("programs-{hash:016x}"));
    std::fs::create_dir_all(&programs)?;
    for name in [RUSTC, RUSTDOC, LINKER] {
        match std::os::unix::fs::symlink(&own, programs.join(name)) {
            Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => return Err(cause),
            _ => {}
        }
    }
    Ok(programs)
}

fn unusable(cause: io::Error) -> Diagnostic {
    Diagnostic::error("clave::file", format!("cannot use the target folder: {cause}"))
}

fn misconfigured(cause: cargo_config2::Error) -> Diagnostic {
    let error = Diagnostic::error("clave::tool", format!("cannot read cargo's settings: {cause}"));
    match std::error::Error::source(&cause) {
        Some(source) => error.help(source.to_string()),
        None => error,
    }
}
