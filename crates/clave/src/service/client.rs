//! Gives jobs to the daemon, which it starts if need be, or else does them itself.

use std::cell::OnceCell;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::{Command, Stdio};

use bytes::Bytes;
use clave_db::Canceller;
use clave_ir::Diagnostic;
use clave_native::{DiskCache, Jobs, LocalJobs, wire};

use super::address::Address;
use super::contents::digest;
use super::engine::Engine;
use super::protocol::{Done, HEARTBEAT, Job, Reply, Request};
use crate::Tool;
use crate::cache::{CacheArguments, MEBIBYTE};
use crate::environment::{own_executable, variable};
use crate::program::in_new_session;

/// How many heartbeats may be missed before the daemon counts as stuck.
const PATIENCE: u32 = 30;

/// The way to an [`Engine`].
pub struct Service<'a> {
    tool: &'a Tool,
    cache: Option<DiskCache>,
    jobs: LocalJobs,
    own_engine: OnceCell<Engine>,
}

impl<'a> Service<'a> {
    /// The service that the environment describes. Make it before opening any file, since it takes
    /// over the jobserver.
    pub fn new(tool: &'a Tool) -> Result<Self, Diagnostic> {
        let jobs = LocalJobs::inherit(tool.options().threads);
        let cache = CacheArguments::default().open(tool)?;
        Ok(Self { tool, cache, jobs, own_engine: OnceCell::new() })
    }

    /// Does `job`, whose files have these `contents`. An error is the first of the job's.
    pub fn compile(&self, job: &Job, contents: &[Bytes]) -> Result<Done, Diagnostic> {
        let wants_daemon =
            cfg!(target_os = "linux") && variable("CLAVE_DAEMON").is_none_or(|value| value != "0");
        if wants_daemon
            && self.own_engine.get().is_none()
            && let Ok(outcome) = self.ask_daemon(job, contents)
        {
            return outcome;
        }
        let engine =
            self.own_engine.get_or_init(|| Engine::new(self.tool, self.cache.clone(), true));
        let done = engine.run(job, contents, &self.jobs, &Canceller::default())?;
        engine.save(job);
        Ok(done)
    }

    /// An outer error is the daemon's, and says nothing about the job.
    fn ask_daemon(&self, job: &Job, contents: &[Bytes]) -> io::Result<Result<Done, Diagnostic>> {
        let address = Address::new(self.tool, self.cache.as_ref().map(DiskCache::folder))?;
        let stream = address.connect().or_else(|_| self.start_daemon(&address))?;
        stream.set_read_timeout(Some(HEARTBEAT * PATIENCE))?;
        stream.set_write_timeout(Some(HEARTBEAT * PATIENCE))?;
        let digests = contents.iter().map(digest).collect();
        wire::tell(&stream, &Request::Compile(Box::new(job.clone()), digests))?;
        let mut lent = Lent { jobs: &self.jobs, tokens: 0 };
        loop {
            match wire::receive(&stream)? {
                (Reply::Alive | Reply::Status(_), _) => {}
                (Reply::Missing(positions), _) => {
                    let files: Vec<_> =
                        positions.iter().filter_map(|&index| contents.get(index)).collect();
                    wire::send(&stream, &(), &files)?;
                }
                (Reply::Acquire, _) => {
                    let is_granted = self.jobs.try_acquire();
                    lent.tokens += usize::from(is_granted);
                    wire::tell(&stream, &is_granted)?;
                }
                (Reply::Release, _) => {
                    self.jobs.release();
                    lent.tokens = lent.tokens.saturating_sub(1);
                }
                (Reply::Done(receipt), objects) => return Ok(Ok(receipt.with_objects(objects))),
                (Reply::Failed(words), _) => return Ok(Err(words.error())),
            }
        }
    }

    /// The client makes the socket and hands it over, so nobody waits for the daemon to be ready.
    /// If that cannot start, the connection breaks.
    fn start_daemon(&self, address: &Address) -> io::Result<UnixStream> {
        let _only_starter = address.lock()?;
        if let Ok(stream) = address.connect() {
            return Ok(stream);
        }
        // A daemon that was killed leaves its socket behind.
        _ = std::fs::remove_file(&address.socket);
        let listener = UnixListener::bind(&address.socket)?;
        let mut daemon = Command::new(own_executable().ok_or(io::ErrorKind::NotFound)?);
        std::os::unix::process::CommandExt::arg0(&mut daemon, self.tool.name);
        daemon.args(["daemon", "serve"]).current_dir("/");
        if let Some(cache) = &self.cache {
            daemon.arg("--cache-dir").arg(std::path::absolute(cache.folder())?);
            daemon.arg(format!("--cache-size={}", cache.limit() / MEBIBYTE));
        }
        // These belong to this one build, which the daemon outlives.
        for name in ["MAKEFLAGS", "MFLAGS", "CARGO_MAKEFLAGS", "TMPDIR"] {
            daemon.env_remove(name);
        }
        daemon.stdin(OwnedFd::from(listener)).stdout(Stdio::null()).stderr(Stdio::null());
        in_new_session(&mut daemon).spawn()?;
        address.connect()
    }
}

impl Drop for Service<'_> {
    /// The process is about to end, and freeing the memos one by one would only delay that.
    fn drop(&mut self) {
        std::mem::forget(self.own_engine.take());
    }
}

/// The tokens that the daemon uses. They go back even if it dies.
struct Lent<'a> {
    jobs: &'a LocalJobs,
    tokens: usize,
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        for _ in 0..self.tokens {
            self.jobs.release();
        }
    }
}
