//! The daemon: serves each connection on a thread of its own, until it has been idle for long, has
//! grown too large, or is told to stop.
//!
//! It never has to hurry or to say goodbye. A client whose connection breaks does its job itself,
//! and the next one starts a new daemon, which finds the disk cache warm.

use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use clave_db::Canceller;
use clave_native::{DiskCache, Jobs, wire};

use super::address::{Address, check_peer};
use super::contents::Contents;
use super::engine::Engine;
use super::protocol::{HEARTBEAT, Job, Receipt, Reply, Request, Words};
use crate::Tool;
use crate::cache::MEBIBYTE;
use crate::environment::setting;

const DEFAULT_IDLE_SECONDS: u64 = 15 * 60;
/// Enough for the deepest nesting that the limits allow.
const STACK_SIZE: usize = 16 << 20;
/// How long a client may take to say or to take the next thing.
const PATIENCE: Duration = Duration::from_secs(60);

struct Server {
    engine: Engine,
    contents: Contents,
    address: Address,
    /// Tells its socket from a later daemon's at the same address.
    socket_identity: Option<(u64, i64, i64)>,
    idle_limit: Duration,
    memory_limit: u64,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    connections: usize,
    jobs_done: usize,
    last_used: Instant,
    /// Whether it has given up its address, and ends with its last connection.
    is_retired: bool,
}

/// Serves the socket that is standard input. It returns only if it cannot.
pub fn serve(tool: &Tool, cache: Option<DiskCache>) -> io::Result<()> {
    close_inherited_files();
    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let socket =
        listener.local_addr()?.as_pathname().ok_or(io::ErrorKind::InvalidInput)?.to_owned();
    let limit = |name, default| setting(&None, name).ok().flatten().unwrap_or(default);
    let server = &Server {
        engine: Engine::new(tool, cache, false),
        contents: Contents::default(),
        socket_identity: identity(&socket),
        address: Address { socket },
        idle_limit: Duration::from_secs(limit("CLAVE_DAEMON_IDLE", DEFAULT_IDLE_SECONDS).max(1)),
        memory_limit: limit("CLAVE_DAEMON_MEMORY", default_mebibytes()).saturating_mul(MEBIBYTE),
        state: Mutex::new(State {
            connections: 0,
            jobs_done: 0,
            last_used: Instant::now(),
            is_retired: false,
        }),
        changed: Condvar::new(),
    };
    std::thread::scope(|scope| {
        scope.spawn(|| server.end_when_unused());
        loop {
            let Ok((stream, _)) = listener.accept() else { server.end() };
            if check_peer(&stream).is_err() {
                continue;
            }
            let connection = Connection::new(server);
            let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
            // Without a thread the connection closes, and the client manages by itself.
            _ = thread.spawn_scoped(scope, move || connection.serve(&stream));
        }
    })
}

/// Closes all but the standard streams, so that whoever waits for the end of one of the starter's
/// pipes does not wait for the daemon.
#[expect(unsafe_code, reason = "inherited descriptors have no owner")]
fn close_inherited_files() {
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let numbers: Vec<RawFd> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for number in numbers {
        // The listing itself was among them.
        let is_open = Path::new("/dev/fd").join(number.to_string()).symlink_metadata().is_ok();
        if number > 2 && is_open {
            // SAFETY: it is open, and this process has only one thread and has kept no file open.
            drop(unsafe { OwnedFd::from_raw_fd(number) });
        }
    }
}

fn identity(socket: &Path) -> Option<(u64, i64, i64)> {
    socket.metadata().ok().map(|metadata| (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()))
}

/// A quarter of the machine's memory. A container may have far less than its machine, hence the cap.
fn default_mebibytes() -> u64 {
    (kibibytes_in("/proc/meminfo", "MemTotal:") / 1024 / 4).clamp(1024, 8192)
}

/// The bytes of memory that this process holds.
fn resident_memory() -> u64 {
    kibibytes_in("/proc/self/status", "VmRSS:") << 10
}

/// The amount after `label` in one of the kernel's reports.
fn kibibytes_in(report: &str, label: &str) -> u64 {
    let report = std::fs::read_to_string(report).unwrap_or_default();
    let line = report.lines().find_map(|line| line.strip_prefix(label));
    line.and_then(|line| line.split_whitespace().next()?.parse().ok()).unwrap_or(0)
}

impl Server {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn end_when_unused(&self) {
        let mut state = self.state();
        loop {
            let rest = self.idle_limit.saturating_sub(state.last_used.elapsed());
            if state.connections == 0 && (state.is_retired || rest.is_zero()) {
                self.end();
            }
            let pause = rest.max(HEARTBEAT);
            state =
                self.changed.wait_timeout(state, pause).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn give_up_address(&self) {
        let _only_remover = self.address.lock();
        if identity(&self.address.socket) == self.socket_identity {
            _ = std::fs::remove_file(&self.address.socket);
        }
    }

    /// Its workers end when their sockets close.
    fn end(&self) -> ! {
        self.give_up_address();
        std::process::exit(0)
    }

    /// Interned names and types are never freed, so only a new process gives all memory back.
    fn retire_if_too_large(&self) {
        if resident_memory() > self.memory_limit {
            self.give_up_address();
            self.state().is_retired = true;
        }
    }

    fn status(&self) -> String {
        format!(
            "process {}: {} jobs done, {} databases warm, {} of {} MiB",
            std::process::id(),
            self.state().jobs_done,
            self.engine.warm_databases(),
            resident_memory() / MEBIBYTE,
            self.memory_limit / MEBIBYTE,
        )
    }
}

/// Counts as a connection for as long as it lives, even through a panic.
struct Connection<'a>(&'a Server);

impl<'a> Connection<'a> {
    fn new(server: &'a Server) -> Self {
        server.state().connections += 1;
        Self(server)
    }

    fn serve(self, stream: &UnixStream) -> io::Result<()> {
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        match wire::receive(stream)? {
            (Request::Compile(job, digests), _) => {
                let contents = self.0.contents.gather(&digests, |missing| {
                    wire::tell(stream, &Reply::Missing(missing))?;
                    Ok(wire::receive::<()>(stream)?.1)
                })?;
                self.compile(stream, &job, &contents)
            }
            (Request::Status, _) => wire::tell(stream, &Reply::Status(self.0.status())),
            (Request::Stop, _) => self.0.end(),
        }
    }

    fn compile(&self, stream: &UnixStream, job: &Job, contents: &[Bytes]) -> io::Result<()> {
        let server = self.0;
        let client = &Client(Mutex::new(stream));
        let canceller = &Canceller::default();
        let outcome = std::thread::scope(|scope| {
            let (_running, ended) = channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                    server.retire_if_too_large();
                    if client.tell(&Reply::Alive).is_err() {
                        canceller.cancel();
                    }
                }
            });
            server.engine.run(job, contents, client, canceller)
        });
        server.state().jobs_done += 1;
        server.retire_if_too_large();
        let done = match outcome {
            Ok(done) => done,
            Err(error) => return wire::tell(stream, &Reply::Failed(Words::of(&error))),
        };
        wire::send(stream, &Reply::Done(Receipt::of(&done)), &done.compiled.objects)?;
        server.engine.save(job);
        Ok(())
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.0.contents.forget_unused();
        let mut state = self.0.state();
        state.connections -= 1;
        state.last_used = Instant::now();
        self.0.changed.notify_one();
    }
}

/// The other end of a connection. It takes tokens from its build's jobserver for the daemon.
struct Client<'a>(Mutex<&'a UnixStream>);

impl Client<'_> {
    fn tell(&self, reply: &Reply) -> io::Result<()> {
        wire::tell(*self.0.lock().unwrap_or_else(PoisonError::into_inner), reply)
    }
}

impl Jobs for Client<'_> {
    fn try_acquire(&self) -> bool {
        let stream = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        wire::tell(*stream, &Reply::Acquire).is_ok()
            && matches!(wire::receive(*stream), Ok((true, _)))
    }

    fn release(&self) {
        _ = self.tell(&Reply::Release);
    }
}
