//! Where a daemon listens, and who may talk to it.

use std::fs::{DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use camino::Utf8Path;

use crate::Tool;
use crate::environment::{executable_stamp, variable};

/// The socket of the daemon for one build of clave and one cache folder.
pub struct Address {
    pub socket: PathBuf,
}

impl Address {
    /// It fails unless the socket can be in a folder that only the user can enter.
    pub fn new(tool: &Tool, cache_folder: Option<&Utf8Path>) -> io::Result<Self> {
        let user = rustix::process::geteuid().as_raw();
        // `TMPDIR` is not used: build tools give each command one of its own.
        let parent =
            variable("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|path| path.is_absolute());
        let folder = parent.unwrap_or_else(|| "/tmp".into()).join(format!("clave-{user}"));
        // Whether it was there already or could not be made, the check below decides.
        _ = DirBuilder::new().mode(0o700).create(&folder);
        let metadata = folder.symlink_metadata()?;
        if !metadata.is_dir() || metadata.uid() != user || metadata.mode() & 0o077 != 0 {
            return Err(io::Error::other(format!("`{}` is not private", folder.display())));
        }
        let cache_folder = cache_folder.map(|folder| crate::files::real_path(folder.as_ref()));
        // A chroot may share the folder, and has other tools under the same names.
        let root = std::fs::metadata("/").map(|root| (root.dev(), root.ino()))?;
        let mut hasher = DefaultHasher::new();
        (&tool.build, executable_stamp(), cache_folder, root).hash(&mut hasher);
        Ok(Self { socket: folder.join(format!("{:016x}", hasher.finish())) })
    }

    /// A connection to the daemon, if it is running and is the user's.
    pub fn connect(&self) -> io::Result<UnixStream> {
        let stream = UnixStream::connect(&self.socket)?;
        check_peer(&stream)?;
        Ok(stream)
    }

    /// Keeps others from making or removing sockets in the folder, until the file is dropped.
    pub fn lock(&self) -> io::Result<File> {
        let folder = File::open(self.socket.parent().expect("the socket is in a folder"))?;
        folder.lock()?;
        Ok(folder)
    }
}

/// Fails unless the process at the other end belongs to the same user.
#[cfg(target_os = "linux")]
pub fn check_peer(stream: &UnixStream) -> io::Result<()> {
    if rustix::net::sockopt::socket_peercred(stream)?.uid == rustix::process::geteuid() {
        return Ok(());
    }
    Err(io::ErrorKind::PermissionDenied.into())
}

#[cfg(not(target_os = "linux"))]
pub fn check_peer(_: &UnixStream) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
