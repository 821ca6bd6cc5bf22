//! Where outputs go, and the checks that keep them off the inputs.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use clave_ir::Diagnostic;
use clave_native::view::thin_members;

use super::links::real_path;
use super::mark::is_marked_as_output;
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

    /// Refuses to write two outputs to one place, or one where it would be read as an input. Each
    /// of the `outputs` is the name of its input, and its extension.
    pub fn check(&self, inputs: &Inputs, outputs: &[(&Utf8Path, &str)]) -> Result<(), Diagnostic> {
        let count = outputs.len();
        if count > 1 && matches!(self, Self::StandardOutput | Self::File(_)) {
            let help = "give --out-dir for an output per input, or --link to merge them";
            return Err(wrong_call(format!("{count} inputs cannot go to one output"), help));
        }
        let Some(real_output) = self.real_path() else { return Ok(()) };
        let input_folders: HashSet<_> = inputs.folders.iter().map(|it| real_path(it)).collect();
        if let Self::Folder(folder) = self {
            if input_folders.contains(&real_output) {
                return Err(overwrites(folder));
            }
            if let Some(source) = &inputs.among_outputs {
                let source = source.display();
                let message =
                    format!("`{source}` is an input, and in the output folder `{folder}`");
                return Err(wrong_call(message, "write the outputs somewhere else"));
            }
        }
        let mut taken = HashMap::new();
        for path in inputs.files.values().filter_map(|input| input.path.as_ref()) {
            taken.insert(real_path(path.as_ref()), None);
            if !Inputs::is_candidate(path.as_ref()) {
                let members = thin_members(path.as_ref());
                taken.extend(members.iter().map(|member| (real_path(member), None)));
            }
        }
        for &(name, extension) in outputs {
            let Some(path) = self.path(&inputs.files[name], extension) else { continue };
            let real = real_path(path.as_ref());
            if is_among_sources(&real, &input_folders) && !taken.contains_key(&real) {
                let message =
                    format!("`{path}` is in a folder of inputs, and clave did not write it");
                return Err(wrong_call(message, "remove it, or write the output somewhere else"));
            }
            match taken.insert(real, Some(name)) {
                Some(None) => return Err(overwrites(&path)),
                Some(Some(other)) => {
                    let message =
                        format!("`{other}` and `{name}` would both be written to `{path}`");
                    let help = "give a folder that holds both, or build them apart";
                    return Err(wrong_call(message, help));
                }
                None => {}
            }
        }
        Ok(())
    }
}

/// Whether `path` is a text of the user's below one of `folders`, in whatever language.
fn is_among_sources(path: &Path, folders: &HashSet<PathBuf>) -> bool {
    path.is_file()
        && path.ancestors().any(|folder| folders.contains(folder))
        && !is_marked_as_output(path)
        && std::fs::read(path).is_ok_and(|bytes| !bytes.is_empty() && !bytes.contains(&0))
}

fn overwrites(path: &Utf8Path) -> Diagnostic {
    wrong_call(format!("the output `{path}` is also an input"), "write the output somewhere else")
}
