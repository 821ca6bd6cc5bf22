//! Turns an optimized module into machine code, links it, and keeps results on disk between builds.
//!
//! A [`Backend`] cuts the module into code generation units that survive unrelated edits, and has
//! LLVM compile those that it has not seen. A [`Packager`] makes a file of the objects. A [`View`]
//! stands in for the linker's own LTO, in a link that somebody else has asked for. This is the only
//! part of the library that touches files or starts processes.

mod archive;
mod artifact;
mod backend;
mod built_in;
mod cache;
mod generator;
mod jit;
mod jobs;
mod needs;
mod objects;
mod options;
mod partition;
mod process;
mod recent;
mod toolchain;
pub mod view;
pub mod wire;

pub use artifact::{Artifact, Packaged, Packager};
pub use backend::{Backend, Compiled, Cut, Request};
pub use built_in::{Limits, code_generator};
pub use cache::{CacheUsage, DiskCache};
pub use generator::{WorkerCommand, serve_as_worker};
pub use jit::{Binding, Jit, JitError, allocation_functions};
pub use jobs::{Jobs, LocalJobs, Threads};
pub use objects::ObjectCompiler;
pub use options::{CodeGenerator, CodeOptions, Form, Relocation, SplitDwarf};
pub use process::Scratch;
pub use recent::Recent;
pub use toolchain::Toolchain;
#[doc(no_inline)]
pub use view::View;
