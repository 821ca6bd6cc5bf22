//! Sets cargo up to run this program in place of rustc and rustdoc.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_config2::Config;
use cargo_metadata::{Metadata, MetadataCommand};
use clave_ir::Diagnostic;
use clave_native::{CodeGenerator, Scratch};

use super::command_line::CommandLine;
use super::configuration::{decides_incremental_release, flags_for_host};
use super::settings::{HostFlags, Inherited, Optimizer, Surroundings};
use super::{LINKER, RUSTC, RUSTDOC, cannot_run};
use crate::Tool;
use crate::environment::variable;
use crate::files::wrong_call;
use crate::native::chosen_generator;

pub struct Session {
    /// Whether `release`, and the profiles that inherit from it, are to be made incremental.
    makes_release_incremental: bool,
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
        let workspace = line.has_workspace().then(|| metadata(line, &["--no-deps"])).transpose()?;
        let mut scratch = None;
        let folder = match (&line.target_folder, &workspace) {
            (Some(folder), _) => std::path::absolute(folder).map_err(unusable)?.join("clave"),
            (None, Some(workspace)) => workspace.target_directory.join("clave").into(),
            (None, None) => scratch.insert(Scratch::new()?).path().to_owned(),
        };
        let makes_release_incremental = workspace.is_some_and(|workspace| {
            !decides_incremental_release(workspace.workspace_root.join("Cargo.toml").as_ref())
        });

        let config = Config::load().map_err(misconfigured)?;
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
        let programs = link_programs(&folder, wrapper.as_deref()).map_err(unusable)?;
        let host_flags = flags_for_host(&config, line, &programs.join(RUSTC))?;
        let host = match host_flags {
            Some(_) => Some(config.host_triple().map_err(misconfigured)?.to_owned()),
            None => None,
        };
        let listener = if line.is_quiet { None } else { Some(std::process::id()) };
        let is_for_development = matches!(&*line.profile, "dev" | "test");
        let usual_generator =
            if is_for_development { CodeGenerator::Cranelift } else { CodeGenerator::Llvm };
        Ok(Self {
            makes_release_incremental,
            scratch,
            host,
            surroundings: Surroundings { folder, programs, wrapper, rustdoc, listener },
            host_flags: HostFlags(host_flags.unwrap_or_default()),
            optimizer: Optimizer {
                build: tool.build.clone(),
                generator: chosen_generator(None)?.unwrap_or(usual_generator),
                is_for_development,
            },
        })
    }

    /// The target folder of clave's builds.
    pub fn folder(&self) -> &Path {
        &self.surroundings.folder
    }

    /// Whether its folder goes when it does.
    pub fn is_temporary(&self) -> bool {
        self.scratch.is_some()
    }

    /// The call of cargo that `line` stands for.
    pub fn cargo(&self, line: &CommandLine) -> Command {
        self.cargo_in(self.folder(), line)
    }

    /// The further call that `clean` needs. What plain cargo keeps in PROFILE is here partly in
    /// TRIPLE/PROFILE, and `clean --release` does not look there even with `--target`.
    pub fn clean_for_host(&self, line: &CommandLine) -> Option<Command> {
        let folder = self.folder().join(self.host.as_ref()?);
        (line.command == "clean" && folder.is_dir()).then(|| self.cargo_in(&folder, line))
    }

    fn cargo_in(&self, folder: &Path, line: &CommandLine) -> Command {
        let mut cargo = Command::new(cargo_program());
        cargo.arg(line.command).arg("--target-dir").arg(folder);
        // A JSON string is one of TOML's too.
        let folder = serde_json::Value::from(folder.to_string_lossy());
        cargo.arg("--config").arg(format!("build.build-dir={folder}"));
        // The user's own `--config` comes later, and so counts for more.
        if self.makes_release_incremental {
            cargo.args(["--config", "profile.release.incremental=true"]);
        }
        if let Some(host) = &self.host
            && line.command != "clean"
        {
            cargo.args(["--target", host]);
        }
        cargo.args(&line.arguments);
        cargo.env("RUSTC_WRAPPER", self.surroundings.programs.join(RUSTC));
        cargo.env("RUSTDOC", self.surroundings.programs.join(RUSTDOC));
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

pub fn cargo_program() -> PathBuf {
    variable("CARGO").map_or_else(|| "cargo".into(), PathBuf::from)
}

/// Links this program into `folder` under the name of each of its parts, and gives the folder of
/// those links. Each installation has its own, so that two can work on one project. So has
/// each `wrapper`, since cargo keeps rustc's answers and failures by the path that it runs.
fn link_programs(folder: &Path, wrapper: Option<&Path>) -> io::Result<PathBuf> {
    let own = std::env::current_exe()?;
    let paths = [own.as_os_str(), wrapper.map(Path::as_os_str).unwrap_or_default()];
    let hash = xxhash_rust::xxh3::xxh3_64(paths.join("\0".as_ref()).as_encoded_bytes());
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

pub fn misconfigured(cause: cargo_config2::Error) -> Diagnostic {
    let error = Diagnostic::error("clave::tool", format!("cannot read cargo's settings: {cause}"));
    match std::error::Error::source(&cause) {
        Some(source) => error.help(source.to_string()),
        None => error,
    }
}
