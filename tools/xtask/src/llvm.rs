//! The reference tools: LLVM and MLIR 22.

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::cache::Cache;
use crate::files;
use crate::process::Process;

const PACKAGES: &str = "clang-22 llvm-22 llvm-22-tools lld-22 mlir-22-tools";

/// The flags that make `mlir-opt` lower to the `llvm` dialect.
pub const MLIR_LOWERING: [&str; 3] =
    ["--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"];

/// The same, from `linalg`, `vector`, `affine` and `tensor`.
pub const TENSOR_LOWERING: [&str; 15] = [
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--convert-vector-to-scf",
    "--lower-affine",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-vector-to-llvm",
    "--convert-scf-to-cf",
    "--arith-expand",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
];

/// Where the reference tools and their cached results are.
#[derive(clap::Args)]
#[group(id = "llvm")]
pub struct Options {
    /// The folder of LLVM 22's tools [default: ask llvm-config-22]
    #[arg(long, env = "LLVM_BIN", value_name = "DIR", value_parser = files::absolute)]
    llvm_bin: Option<Utf8PathBuf>,
    /// Where results of the reference tools are kept [default: target/reference-cache]
    #[arg(long, env = "CLAVE_XTASK_CACHE", value_name = "DIR", value_parser = files::absolute)]
    reference_cache: Option<Utf8PathBuf>,
}

/// An installation of LLVM 22.
pub struct Llvm {
    folder: Utf8PathBuf,
    /// What these tools have answered before.
    pub cache: Cache,
}

impl Llvm {
    /// Finds the tools, or says what to install.
    pub fn find(options: &Options) -> Result<Self> {
        let advice =
            || format!("LLVM 22 not found: install {PACKAGES}, or set LLVM_BIN to its bin folder");
        let folder = match &options.llvm_bin {
            Some(folder) => folder.clone(),
            None => {
                Process::new("llvm-config-22").arg("--bindir").line().with_context(advice)?.into()
            }
        };
        let version = Process::new(folder.join("llvm-config"))
            .arg("--version")
            .line()
            .with_context(advice)?;
        ensure!(version.starts_with("22."), "{}: {folder} has version {version}", advice());
        for tool in ["clang", "opt", "llc", "lli", "mlir-opt", "mlir-translate"] {
            ensure!(folder.join(tool).exists(), "{}: {folder} has no {tool}", advice());
        }
        let cache = options
            .reference_cache
            .clone()
            .unwrap_or_else(|| files::in_project("target/reference-cache"));
        Ok(Self { folder, cache: Cache::new(cache, version.into_bytes()) })
    }

    /// The path of the tool `name`.
    pub fn path(&self, name: &str) -> Utf8PathBuf {
        self.folder.join(name)
    }

    /// A call of the tool `name`.
    pub fn tool(&self, name: &str) -> Process {
        Process::new(self.path(name))
    }

    /// The flags that link a program with the functions that MLIR's runner provides.
    pub fn mlir_run_time(&self) -> Result<Vec<String>> {
        let folder = self.folder.join("../lib");
        let mut flags = vec![format!("-Wl,-rpath,{folder}"), "-lm".to_owned()];
        for name in ["runner_utils", "c_runner_utils"] {
            let library = folder.join(format!("libmlir_{name}.so.22.1"));
            ensure!(library.exists(), "{library} not found: install libmlir-22");
            flags.push(library.into());
        }
        Ok(flags)
    }

    /// A call of clang that writes what it would hand to its own `-O2` pipeline: lifetime markers,
    /// TBAA, no `optnone`.
    pub fn front_end(&self) -> Process {
        self.tool("clang").args([
            "-S",
            "-emit-llvm",
            "-w",
            "-O2",
            "-Xclang",
            "-disable-llvm-passes",
        ])
    }

    /// A call of clang that makes `program` of `inputs`, with no optimization unless more flags ask
    /// for it.
    pub fn link(
        &self,
        inputs: &[Utf8PathBuf],
        link_flags: &[String],
        program: &Utf8Path,
    ) -> Process {
        self.tool("clang").arg("-w").args(inputs).args(link_flags).output(program)
    }
}
