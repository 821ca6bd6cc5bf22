//! The groups of figures, one table each.

mod bitcode;
mod builder;
mod cargo;
mod cc;
mod code;
mod cold;
mod cranelift;
mod editor;
mod edits;
mod growth;
mod kernels;
mod memory;
mod mlir;
mod modules;
mod native;
mod ownership;
mod scaling;
mod small;
mod tensors;
mod watch;

use anyhow::Result;
use clap::ValueEnum;

use super::Bench;
use super::table::{Goal, Table};

/// The least that any feature with a peer should gain.
const ANY_FEATURE: Goal = Goal::AtLeast(3.0);

/// A group of figures. Its help is the title of its table.
#[derive(Clone, Copy, ValueEnum)]
pub enum Group {
    /// LLVM IR from cold
    Cold,
    /// Bitcode to bitcode
    Bitcode,
    /// MLIR, on a generated module of 15 MB
    Mlir,
    /// From `linalg` to LLVM IR and to running kernels
    Tensors,
    /// From a save to the output under watch
    Watch,
    /// Functions optimized again at -O1 after an edit of the source code
    Edits,
    /// From a keystroke to its error, and requests, in an editor
    Editor,
    /// The daemon's memory over 5,000 edits
    Memory,
    /// Linking
    Link,
    /// Bytecode
    Bytecode,
    /// Compile time at -O2
    Optimize,
    /// Run time and code size at -O2
    Code,
    /// Run time of small loops at -O2
    Kernels,
    /// Executables of SQLite
    Native,
    /// Executables of Lua, beside make and ThinLTO
    Make,
    /// From Rust sources to programs, in the release profile
    Cargo,
    /// From Rust sources to programs, in the dev profile
    CargoDev,
    /// From C and C++ sources to programs, with clave-cc
    Cc,
    /// The time of code generation, beside one llc
    Codegen,
    /// The built-in back end
    Cranelift,
    /// Built functions under the JIT
    Builder,
    /// Ownership
    Ownership,
    /// Hard shapes, beside a tenth of their size
    Growth,
    /// Each command and output, beside a program of a tenth of the size
    Scaling,
    /// Small files
    Small,
}

impl Group {
    /// The heading of its table.
    pub fn title(self) -> String {
        self.to_possible_value()
            .and_then(|value| value.get_help().map(ToString::to_string))
            .unwrap_or_default()
    }

    /// Fills `table`.
    pub(super) fn measure(self, bench: &Bench, table: &mut Table<'_>) -> Result<()> {
        match self {
            Self::Cold => cold::llvm(bench, table),
            Self::Bitcode => bitcode::figures(bench, table),
            Self::Mlir => mlir::module(bench, table),
            Self::Tensors => tensors::figures(bench, table),
            Self::Watch => watch::latency(bench, table),
            Self::Edits => edits::reach(bench, table),
            Self::Editor => editor::figures(bench, table),
            Self::Memory => memory::long_run(bench, table),
            Self::Link => modules::link(bench, table),
            Self::Bytecode => modules::bytecode(bench, table),
            Self::Optimize => code::compile_time(bench, table),
            Self::Code => code::quality(bench, table),
            Self::Kernels => kernels::run_times(bench, table),
            Self::Native => native::sqlite(bench, table),
            Self::Make => native::lua(bench, table),
            Self::Cargo => cargo::release(bench, table),
            Self::CargoDev => cargo::development(bench, table),
            Self::Cc => cc::builds(bench, table),
            Self::Codegen => cc::code_generation(bench, table),
            Self::Cranelift => cranelift::figures(bench, table),
            Self::Builder => builder::figures(table),
            Self::Ownership => ownership::figures(bench, table),
            Self::Growth => growth::shapes(bench, table),
            Self::Scaling => scaling::commands(bench, table),
            Self::Small => small::files(bench, table),
        }
    }
}
