//! Real C and C++ projects, each with its own build system and tests, and real [`crates`].

mod compiler;
mod crates;
mod sources;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

pub use self::compiler::Compiler;
pub use self::crates::{CRATES, Crate, Function};
use crate::corpus::Corpus;
use crate::process::Process;

/// How a project is built.
#[derive(Clone, Copy, PartialEq)]
pub enum System {
    /// A makefile, with the target that only builds.
    Make(&'static str),
    Autotools,
    CMake,
    Meson,
}

/// A release of a project, as one of Debian's source packages has it.
#[derive(Clone, Copy)]
pub struct Project {
    pub package: &'static str,
    pub version: &'static str,
    pub system: System,
    pub is_cxx: bool,
}

/// The first is the smallest.
#[rustfmt::skip]
pub const PROJECTS: [Project; 6] = [
    Project { package: "bzip2", version: "1.0.8", system: System::Make("bzip2"), is_cxx: false },
    Project { package: "libogg", version: "1.3.5", system: System::Autotools, is_cxx: false },
    Project { package: "xz-utils", version: "5.4.1", system: System::Autotools, is_cxx: false },
    Project { package: "cjson", version: "1.7.15", system: System::CMake, is_cxx: false },
    Project { package: "tinyxml2", version: "9.0.0+dfsg", system: System::CMake, is_cxx: true },
    Project { package: "libjsoncpp", version: "1.9.5", system: System::Meson, is_cxx: true },
];

/// A project's sources, and the commands that work on them.
pub struct Checkout {
    /// The step before the build, if the build system has one.
    pub configure: Option<Process>,
    pub build: Process,
    pub test: Process,
}

impl Project {
    /// The folder of the corpus that holds the archives.
    pub fn archives(corpus: &Corpus) -> Utf8PathBuf {
        corpus.folder().join(".projects")
    }

    /// Unpacks it into the new `folder`, to be built by `compiler` with `flags`.
    pub fn check_out(
        &self,
        archives: &Utf8Path,
        folder: &Utf8Path,
        compiler: &Compiler,
        flags: &str,
    ) -> Result<Checkout> {
        std::fs::create_dir_all(folder)?;
        let archive = sources::archive(self, archives)?;
        Process::new("tar")
            .args(["--strip-components=1", "-xf"])
            .arg(archive)
            .in_folder(folder)
            .run()?;
        let variables = ["CFLAGS", "CXXFLAGS", "LDFLAGS"].map(|name| format!("{name}={flags}"));
        let step = |line: &str| {
            let words = Process::new("env").args(&variables).args(line.split(' '));
            compiler.around(words).in_folder(folder)
        };
        let jobs = std::thread::available_parallelism()?;
        let [configure, build, test] = match self.system {
            // The environment overrides the makefile's own choice of a compiler.
            System::Make(target) => {
                [String::new(), format!("make -e -j{jobs} {target}"), "make -e test".into()]
            }
            System::Autotools => {
                ["./configure".into(), format!("make -j{jobs}"), "make check".into()]
            }
            System::CMake => [
                "cmake -B build".into(),
                format!("cmake --build build -j{jobs}"),
                "ctest --test-dir build --no-tests=error".into(),
            ],
            System::Meson => [
                "meson setup build --buildtype=plain".into(),
                format!("ninja -C build -j{jobs}"),
                "meson test -C build --timeout-multiplier=10".into(),
            ],
        };
        let configure = if configure.is_empty() { None } else { Some(step(&configure)) };
        Ok(Checkout { configure, build: step(&build), test: step(&test) })
    }
}

impl std::fmt::Display for Project {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.package)
    }
}
