//! Starts worker processes that hold LLVM's library, and keeps them for the next unit.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;

use super::worker::{Order, Outcome, Setup};
use super::{Code, Failure, Task};
use crate::process::{tool_error, with_remarks, without_crash_dump};
use crate::{Scratch, wire};

/// The most that is read of what a worker prints about one unit.
const LONGEST_LOG: usize = 1 << 16;

/// How to start a process that calls [`serve_as_worker`](crate::serve_as_worker).
#[derive(Clone, Debug)]
pub struct WorkerCommand {
    /// The program.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<OsString>,
}

pub(crate) struct Pool {
    command: Option<WorkerCommand>,
    /// The one that has waited longest comes first.
    idle: Mutex<Vec<Worker>>,
}

struct Worker {
    /// LLVM's flags hold for a whole process, so a worker serves only one set of them.
    setup: Setup,
    process: Child,
    stream: UnixStream,
    /// All that it prints, and how much of that has been read.
    log: File,
    log_position: u64,
}

impl Pool {
    pub(crate) fn new(command: Option<WorkerCommand>) -> Self {
        Self { command, idle: Mutex::default() }
    }

    pub(super) fn compile(
        &self,
        library: &Path,
        task: &Task<'_>,
        unit: &[u8],
    ) -> Result<Code, Failure> {
        let unsuitable = |reason: String| {
            Failure::Unsuitable(format!("cannot use `{}`: {reason}", library.display()))
        };
        let Some(command) = &self.command else {
            return Err(unsuitable("this program has no worker".to_owned()));
        };
        if task.options.split_dwarf.is_some() {
            return Err(unsuitable("it cannot split debug information".to_owned()));
        }
        let setup = Setup { library: library.to_owned(), flags: task.options.llvm_flags() };
        let order = Order {
            level: task.options.level,
            form: task.options.form,
            passes: task.passes.to_owned(),
            directory: task.toolchain.directory.clone().into(),
        };
        let mut idle = self.take(&setup);
        loop {
            let is_fresh = idle.is_none();
            let mut worker = match idle.take() {
                Some(worker) => worker,
                None => {
                    Worker::start(command, &setup).map_err(|cause| unsuitable(cause.to_string()))?
                }
            };
            match worker.ask(&order, unit) {
                Ok((Outcome::Compiled, mut blobs)) => {
                    let code =
                        Code { bytes: blobs.pop().unwrap_or_default(), remarks: worker.news() };
                    self.keep(worker);
                    return Ok(code);
                }
                Ok((Outcome::Unsuitable(reason), _)) => return Err(unsuitable(reason)),
                Ok((Outcome::Failed, _)) => {
                    let error = tool_error("LLVM cannot compile the module");
                    return Err(with_remarks(error, worker.news()).into());
                }
                Err(_) if is_fresh => return Err(worker.obituary()),
                // It may have been killed while it waited.
                Err(_) => {}
            }
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, setup: &Setup) -> Option<Worker> {
        let mut idle = self.idle();
        let index = idle.iter().rposition(|worker| worker.setup == *setup)?;
        Some(idle.remove(index))
    }

    fn keep(&self, worker: Worker) {
        let mut idle = self.idle();
        idle.push(worker);
        if idle.len() > 2 * *crate::jobs::CORES {
            idle.remove(0);
        }
    }
}

impl Worker {
    fn start(command: &WorkerCommand, setup: &Setup) -> io::Result<Self> {
        let (stream, theirs) = UnixStream::pair()?;
        let log = tempfile::tempfile_in(Scratch::parent())?;
        let process = Command::new(&command.program)
            .args(&command.arguments)
            .stdin(OwnedFd::from(theirs))
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?)
            .spawn()?;
        let worker = Self { setup: setup.clone(), process, stream, log, log_position: 0 };
        wire::tell(&worker.stream, setup)?;
        let (loaded, _) = wire::receive::<Result<(), String>>(&worker.stream)?;
        loaded.map_err(io::Error::other)?;
        Ok(worker)
    }

    fn ask(&self, order: &Order, unit: &[u8]) -> io::Result<(Outcome, Vec<Bytes>)> {
        wire::send(&self.stream, order, &[unit])?;
        wire::receive(&self.stream)
    }

    /// What it has printed since the last call.
    fn news(&mut self) -> String {
        let end = self.log.metadata().map_or(self.log_position, |metadata| metadata.len());
        let mut text = vec![0; LONGEST_LOG.min((end - self.log_position) as usize)];
        _ = self.log.read_exact_at(&mut text, self.log_position);
        self.log_position = end;
        without_crash_dump(&text)
    }

    /// The error for a worker that has ended over a unit, as LLVM does on a fatal error.
    fn obituary(mut self) -> Failure {
        _ = self.stream.shutdown(std::net::Shutdown::Both);
        let message = match self.process.wait() {
            Ok(status) if status.code().is_none() => {
                format!("LLVM's code generator crashed ({status})")
            }
            _ => "LLVM cannot compile the module".to_owned(),
        };
        with_remarks(tool_error(message), self.news()).into()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
