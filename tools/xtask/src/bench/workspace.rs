//! Copies of modules that a benchmark may change, with room for the outputs beside them.

use std::time::Instant;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use crate::files::{self, Scratch};

/// The new content of one module.
pub struct Change {
    /// The name of the file.
    pub name: String,
    /// All its text.
    pub text: Vec<u8>,
}

/// A temporary folder.
pub struct Workspace {
    folder: Scratch,
    /// The module or the folder of modules to build.
    pub input: Utf8PathBuf,
}

impl Workspace {
    /// A copy of `input`, which is one module or a folder of them.
    pub fn copy_of(input: &Utf8Path) -> Result<Self> {
        let folder = Scratch::new()?;
        let mut copy = folder.join("input");
        for module in modules(input)? {
            files::write(&copy.join(name(&module)?), files::read(&module)?)?;
        }
        if !input.is_dir() {
            copy.push(name(input)?);
        }
        Ok(Self { folder, input: copy })
    }

    /// A path that is not among the inputs.
    pub fn beside(&self, name: &str) -> Utf8PathBuf {
        self.folder.join(name)
    }

    /// Saves `change` by renaming a finished file, as editors and compilers do, and returns the
    /// moment before that.
    pub fn save(&self, change: &Change) -> Result<Instant> {
        let draft = self.beside("draft");
        std::fs::write(&draft, &change.text)?;
        let moment = Instant::now();
        std::fs::rename(draft, self.folder.join("input").join(&change.name))?;
        Ok(moment)
    }
}

/// The modules that `input` stands for.
pub fn modules(input: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    if !input.is_dir() {
        return Ok(vec![input.to_owned()]);
    }
    Ok([files::with_extension(input, "ll")?, files::with_extension(input, "mlir")?].concat())
}

/// The name of `module`, without its folder.
pub fn name(module: &Utf8Path) -> Result<&str> {
    module.file_name().with_context(|| format!("{module} is no file"))
}
