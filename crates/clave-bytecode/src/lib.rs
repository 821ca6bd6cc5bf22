//! Reads and writes clave's bytecode, `.clb`. `docs/bytecode.md` describes the format.
//!
//! [`Bytecode`] is the file format. The pieces that it is made of, [`wire`], [`Pool`] and
//! [`PoolWriter`], also serve whatever else stores bodies, such as a cache.

mod body;
mod container;
mod encode;
mod format;
mod pool;
mod source_map;
pub mod wire;

pub use container::{Origin, is_bytecode, origin};
pub use format::Bytecode;
pub use pool::{Pool, PoolWriter};
