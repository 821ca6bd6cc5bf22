//! The peers' work that several groups compare with. Each piece runs once per benchmark.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::Bench;
use super::measure::Cost;
use crate::corpus::Prepared;
use crate::{files, generate};

/// The passes on which clave's speed from cold is compared with opt's.
pub const FOUR_PASSES: &str = "--passes=mem2reg,sccp,simplifycfg,adce";
/// The same for mlir-opt, as its flags and as clave's.
pub const MLIR_OPT_PASSES: [&str; 2] = ["--canonicalize", "--cse"];
/// See [`MLIR_OPT_PASSES`].
pub const MLIR_PASSES: &str = "--passes=canonicalize,cse";

/// A finished piece of work.
pub struct Work {
    /// What it took.
    pub cost: Cost,
    /// What it wrote.
    pub output: Utf8PathBuf,
}

impl Bench {
    /// `opt -S` with [`FOUR_PASSES`] on a corpus module.
    pub fn opt_four_passes(&self, module: &Utf8Path) -> Result<Work> {
        let output = self.output_for("opt-four-passes", module)?;
        let opt = self.llvm.tool("opt").args(["-S", FOUR_PASSES]).arg(module).output(&output);
        Ok(Work { cost: self.shared(&opt, |opt| self.measure(opt))?, output })
    }

    /// `opt -S -O2` on a corpus module.
    pub fn opt_level_two(&self, module: &Utf8Path) -> Result<Work> {
        let output = self.output_for("opt-O2", module)?;
        let opt = self.llvm.tool("opt").args(["-S", "-O2"]).arg(module).output(&output);
        Ok(Work { cost: self.shared(&opt, Cost::of)?, output })
    }

    /// `clang -O2` from the modules of `program` to an executable.
    pub fn clang_level_two(&self, program: &Prepared) -> Result<Work> {
        let output = self.output_for("clang-O2", &program.folder)?;
        let clang = self.llvm.link(&program.modules, &program.link_flags, &output).arg("-O2");
        Ok(Work { cost: self.shared(&clang, Cost::of)?, output })
    }

    /// `mlir-opt` with [`MLIR_OPT_PASSES`] on the [`Self::mlir_module`].
    pub fn mlir_opt(&self) -> Result<Cost> {
        let output = self.folder.join("mlir-opt.mlir");
        let mlir_opt = self
            .llvm
            .tool("mlir-opt")
            .args(MLIR_OPT_PASSES)
            .arg(self.mlir_module()?)
            .output(&output);
        self.shared(&mlir_opt, |mlir_opt| self.measure(mlir_opt))
    }

    /// The generated module of 15 MB.
    pub fn mlir_module(&self) -> Result<Utf8PathBuf> {
        let module = self.folder.join("module.mlir");
        if !module.exists() {
            files::write(&module, generate::mlir::module(0, generate::mlir::MODULE_FUNCTIONS))?;
        }
        Ok(module)
    }

    /// A path of its own for what `work` makes of `input`, in a folder that exists.
    pub fn output_for(&self, work: &str, input: &Utf8Path) -> Result<Utf8PathBuf> {
        let folder = self
            .folder
            .join(work)
            .join(input.parent().and_then(Utf8Path::file_name).unwrap_or_default());
        std::fs::create_dir_all(&folder)?;
        Ok(folder.join(input.file_name().unwrap_or_default()))
    }
}
