//! Where outputs go, and the checks that keep them off the inputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use clave_ir::Diagnostic;

use super::{Input, Inputs, wrong_call};

#[derive(Clone, PartialEq)]
pub enum Destination {
    /// There is no output.
    Nowhere,
    StandardOutput,
    File(Utf8PathBuf),
    Folder(Utf8PathBuf),
}

impl Destination {
    /// The real path of the file or folder, which the search for inputs leaves out.
    pub fn real_path(&self) -> Option<PathBuf> {
        match self {
            Self::File(path) | Self::Folder(path) => Some(real_path(path.as_ref())),
            Self::Nowhere | Self::StandardOutput => None,
        }
    }

    /// The file for the output of `input`.
    pub fn path(&self, input: &Input, extension: &str) -> Option<Utf8PathBuf> {
        match self {
            Self::File(path) => Some(path.clone()),
            Self::Folder(folder) => Some(folder.join(input.relative.with_extension(extension))),
            Self::Nowhere | Self::StandardOutput => None,
        }
    }

    /// Refuses to write two outputs to one place, or one where it would be read as an input.
    pub fn check(
        &self,
        inputs: &Inputs,
        link: bool,
        extension: impl Fn(&Utf8Path) -> &'static str,
    ) -> Result<(), Diagnostic> {
        let count = if link { 1 } else { inputs.files.len() };
        if count > 1 && matches!(self, Self::StandardOutput | Self::File(_)) {
            let help = "give --out-dir for an output per input, or --link to merge them";
            return Err(wrong_call(format!("{count} inputs cannot go to one output"), help));
        }
        let Some(real_output) = self.real_path() else { return Ok(()) };
        let overwrites = |path: &Utf8Path| {
            wrong_call(
                format!("the output `{path}` is also an input"),
                "write the output somewhere else",
            )
        };
        if let (Self::Folder(folder), true) =
            (self, inputs.folders.iter().any(|other| real_path(other) == real_output))
        {
            return Err(overwrites(folder));
        }
        let sources = inputs.files.values().filter_map(|input| input.path.as_ref());
        let mut taken: HashMap<_, _> =
            sources.map(|path| (real_path(path.as_ref()), None)).collect();
        for (name, input) in inputs.files.iter().take(count) {
            let Some(path) = self.path(input, extension(name)) else { continue };
            match taken.insert(real_path(path.as_ref()), Some(name)) {
                Some(None) => return Err(overwrites(&path)),
                Some(Some(other)) => {
                    let message =
                        format!("`{other}` and `{name}` would both be written to `{path}`");
                    return Err(wrong_call(
                        message,
                        "give a folder that holds both, or build them apart",
                    ));
                }
                None => {}
            }
        }
        Ok(())
    }
}

/// `path` without links, whether or not its last components exist.
pub(super) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if parent.as_os_str().is_empty() => {
            real_path(".".as_ref()).join(name)
        }
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.to_owned(),
    })
}
