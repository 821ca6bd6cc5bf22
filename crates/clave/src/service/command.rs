//! `clave daemon`.

use std::io;

use clap::Subcommand;
use clave_ir::Diagnostic;
use clave_native::{DiskCache, wire};

use super::address::Address;
use super::protocol::{HEARTBEAT, Reply, Request};
use super::server;
use crate::Tool;
use crate::files::write_standard_output;

#[derive(Subcommand, Clone, Copy)]
pub enum DaemonAction {
    /// Say whether it is running, and what it holds (the default)
    Status,
    /// End it. Builds that are under way go on without it
    Stop,
    #[command(hide = true)]
    Serve,
}

pub fn run_daemon_command(
    tool: &Tool,
    cache: Option<DiskCache>,
    action: DaemonAction,
) -> Result<(), Diagnostic> {
    let line = match action {
        DaemonAction::Serve => server::serve(tool, cache).map(|()| String::new()),
        DaemonAction::Status => ask(tool, cache, &Request::Status),
        DaemonAction::Stop => ask(tool, cache, &Request::Stop),
    };
    let failure =
        |cause| Diagnostic::error("clave::daemon", format!("cannot reach the daemon: {cause}"));
    write_standard_output(format!("{}\n", line.map_err(failure)?).as_bytes())
}

fn ask(tool: &Tool, cache: Option<DiskCache>, request: &Request) -> io::Result<String> {
    let address = Address::new(tool, cache.as_ref().map(DiskCache::folder))?;
    let Ok(stream) = address.connect() else { return Ok("no daemon is running".to_owned()) };
    stream.set_read_timeout(Some(HEARTBEAT * 10))?;
    wire::tell(&stream, request)?;
    match wire::receive(&stream) {
        Ok((Reply::Status(status), _)) => Ok(status),
        Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
            Err(io::Error::other("it does not answer"))
        }
        // The connection ends with the process.
        _ => Ok("the daemon has stopped".to_owned()),
    }
}
