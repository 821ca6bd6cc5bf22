//! Finding, reading and writing files, with the path in every error.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

/// Makes the root of the checkout around the current folder the current folder.
///
/// Paths on the command line are already [`absolute`] by then.
pub fn enter_project() -> Result<()> {
    let current = std::env::current_dir()?;
    let root = current.ancestors().find(|folder| folder.join("tools/xtask/Cargo.toml").exists());
    Ok(std::env::set_current_dir(root.context("run this inside a checkout of clave")?)?)
}

/// The absolute path of `relative` in the checkout.
pub fn in_project(relative: &str) -> Utf8PathBuf {
    absolute(relative).unwrap_or_else(|_| relative.into())
}

/// Parses a path on the command line. It is made absolute, since some tools run in other folders.
pub fn absolute(path: &str) -> std::io::Result<Utf8PathBuf> {
    camino::absolute_utf8(path)
}

/// Every file below `folder`, sorted.
pub fn below(folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            found.push(entry.into_path().try_into()?);
        }
    }
    Ok(found)
}

/// The files below `folder` that end in `extension`, sorted.
pub fn with_extension(folder: &Utf8Path, extension: &str) -> Result<Vec<Utf8PathBuf>> {
    let mut found = below(folder)?;
    found.retain(|file| file.extension() == Some(extension));
    Ok(found)
}

/// The content of `file`.
pub fn read(file: &Utf8Path) -> Result<Vec<u8>> {
    std::fs::read(file).with_context(|| format!("cannot read {file}"))
}

/// The content of `file`, which must be UTF-8.
pub fn read_text(file: &Utf8Path) -> Result<String> {
    String::from_utf8(read(file)?).with_context(|| format!("{file} is not UTF-8"))
}

/// Replaces `file` in one step, so that no reader sees half of it. Creates its folder if need be.
pub fn write(file: &Utf8Path, content: impl AsRef<[u8]>) -> Result<()> {
    let attempt = || -> Result<()> {
        let folder = file.parent().context("it has no folder")?;
        std::fs::create_dir_all(folder)?;
        let draft =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        std::fs::write(&draft, content)?;
        draft.persist(file)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {file}"))
}

/// Copies every file below `original` to its place below `copy`.
pub fn copy_folder(original: &Utf8Path, copy: &Utf8Path) -> Result<()> {
    for file in below(original)? {
        write(&copy.join(file.strip_prefix(original)?), read(&file)?)?;
    }
    Ok(())
}

/// The size of `file` in bytes.
pub fn size(file: &Utf8Path) -> Result<u64> {
    Ok(file.metadata().with_context(|| format!("cannot read {file}"))?.len())
}

/// A temporary folder, removed when dropped.
pub struct Scratch {
    path: Utf8PathBuf,
    folder: tempfile::TempDir,
}

impl Scratch {
    /// Creates an empty folder.
    pub fn new() -> Result<Self> {
        Self::of(tempfile::tempdir()?)
    }

    /// Creates an empty folder in `parent`, with a name that starts with `prefix`.
    pub fn inside(parent: &Utf8Path, prefix: &str) -> Result<Self> {
        std::fs::create_dir_all(parent)?;
        Self::of(tempfile::Builder::new().prefix(prefix).tempdir_in(parent)?)
    }

    fn of(folder: tempfile::TempDir) -> Result<Self> {
        Ok(Self { path: folder.path().to_owned().try_into()?, folder })
    }

    /// Leaves the folder on disk, and returns its path.
    pub fn keep(mut self) -> Utf8PathBuf {
        self.folder.disable_cleanup(true);
        self.path
    }

    /// Writes a file into the folder and returns its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> Result<Utf8PathBuf> {
        let file = self.join(name);
        write(&file, content)?;
        Ok(file)
    }
}

impl std::ops::Deref for Scratch {
    type Target = Utf8Path;

    fn deref(&self) -> &Utf8Path {
        &self.path
    }
}
