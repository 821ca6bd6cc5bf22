//! Turns an optimized module into an object or an executable, and keeps results on disk between
//! builds.
//!
//! A [`Backend`] splits the module into code generation units whose text survives unrelated edits,
//! has LLVM's `llc` compile the units that it has not seen, and links. It is the only part of the
//! library that touches files or starts processes.

mod backend;
mod cache;
mod link;
mod partition;
mod tools;

pub use backend::{Artifact, Backend, BackendOptions};
pub use cache::{CacheUsage, DiskCache};
