//! A language server for LLVM IR and MLIR. `docs/editor.md` is its manual.
//!
//! Errors come from a [`Database`](clave_db::Database), as those of `clave check` do. Navigation
//! works on tokens, so it survives them.
//!
//! | Module | Job |
//! |---|---|
//! | `transport` | Messages as bytes |
//! | `server` | The loop: the open documents, and what runs on which thread |
//! | `text`, `document` | One version of a file, and its positions |
//! | `names` | Which tokens define a name and which use one |
//! | `features` | One file for each thing that an editor asks |

mod client;
mod document;
mod failure;
mod features;
mod names;
mod server;
mod text;
mod transport;

pub use server::serve;
pub use transport::serve_streams;

/// Why a session did not end in the orderly way.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The client has left or said `exit`, and no `shutdown` came before.
    #[error("the editor has left without a `shutdown` request")]
    NoShutdown,
    /// The system has refused a thread.
    #[error("the language server cannot start: {0}")]
    Start(#[from] std::io::Error),
}
