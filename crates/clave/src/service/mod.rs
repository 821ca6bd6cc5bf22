//! Turns bitcode into objects for `clave-cc` and `cargo clave`: in the daemon if there can be one,
//! and else in this process. Both run the same [`Engine`](engine::Engine), and give the same bytes.

mod address;
mod client;
mod command;
mod contents;
mod databases;
mod engine;
mod linking;
mod protocol;
mod server;

pub use client::Service;
pub use command::{DaemonAction, run_daemon_command};
pub use linking::{Link, Prepared};
pub use protocol::{Done, Job, LOOP_VECTORIZER, SLP_VECTORIZER};
