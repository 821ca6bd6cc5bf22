//! Which paths matter to the daemon, and why.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use clave_native::view::thin_members;

use crate::files::{Inputs, MOST_LINKS};

/// All paths in here are real: absolute, and with no link before the last component.
#[derive(Default)]
pub struct Interests {
    /// The folders to watch, each with whether inputs are directly in it.
    pub watched: BTreeMap<PathBuf, bool>,
    /// The files that hold inputs, with the inputs' names.
    files: HashMap<PathBuf, Vec<Utf8PathBuf>>,
    /// The files that each thin archive among the inputs names, as it spells them.
    pub members: HashMap<Utf8PathBuf, Vec<PathBuf>>,
    /// The folders and links on the way to an input or to a searched folder.
    waypoints: HashSet<PathBuf>,
    searched: HashSet<PathBuf>,
    output: Option<PathBuf>,
}

/// What a change to a path may mean.
pub enum Meaning<'a> {
    /// These inputs have new contents.
    Contents(&'a [Utf8PathBuf]),
    /// The set of inputs may be different.
    Layout,
}

impl Interests {
    pub fn new(arguments: &[Utf8PathBuf], inputs: &Inputs, output: Option<PathBuf>) -> Self {
        let mut interests = Self { output, ..Self::default() };
        let mut folders = HashMap::new();
        for (name, path) in
            inputs.files.iter().filter_map(|(name, input)| Some((name, input.path.as_ref()?)))
        {
            let members = thin_members(path.as_ref());
            for path in members.iter().map(PathBuf::as_path).chain([path.as_std_path()]) {
                let parent = path.parent().unwrap_or(path);
                let folder = folders.entry(parent.to_owned());
                let folder = folder.or_insert_with(|| interests.follow_to_folder(parent)).clone();
                let file =
                    interests.follow(folder, path.file_name().unwrap_or_default().as_ref(), &mut 0);
                interests.watched.extend(file.parent().map(|parent| (parent.to_owned(), true)));
                interests.files.entry(file).or_default().push(name.clone());
            }
            if !members.is_empty() {
                interests.members.insert(name.clone(), members);
            }
        }
        for folder in &inputs.folders {
            let folder = interests.follow_to_folder(folder);
            interests.watched.insert(folder.clone(), true);
            interests.searched.insert(folder);
        }
        // An argument that is missing now may come back as a folder.
        for argument in arguments.iter().filter(|argument| !argument.exists()) {
            interests.follow_to_folder(argument.as_ref());
        }
        interests
    }

    /// Whether the input `name` still names the files that are watched for it.
    pub fn has_same_members(&self, name: &Utf8Path) -> bool {
        thin_members(name.as_ref()) == self.members.get(name).map_or(&[][..], Vec::as_slice)
    }

    fn follow_to_folder(&mut self, path: &Path) -> PathBuf {
        let folder = self.follow(std::env::current_dir().unwrap_or_default(), path, &mut 0);
        self.waypoints.insert(folder.clone());
        folder
    }

    /// The real path that `path` leads to from the real folder `current`. It notes each folder and
    /// link on the way.
    fn follow(&mut self, mut current: PathBuf, path: &Path, links: &mut usize) -> PathBuf {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = current.pop(),
                Component::Prefix(_) | Component::RootDir => current.push(component),
                Component::Normal(name) => {
                    self.watched.entry(current.clone()).or_default();
                    self.waypoints.insert(current.clone());
                    let step = current.join(name);
                    current = match step.read_link() {
                        Ok(target) if *links < MOST_LINKS => {
                            *links += 1;
                            self.waypoints.insert(step);
                            self.follow(current, &target, links)
                        }
                        _ => step,
                    };
                }
            }
        }
        current
    }

    pub fn meaning(&self, path: &Path) -> Option<Meaning<'_>> {
        if self.waypoints.contains(path) {
            return Some(Meaning::Layout);
        }
        if let Some(names) = self.files.get(path) {
            return Some(Meaning::Contents(names));
        }
        let is_searched = path.parent().is_some_and(|parent| self.searched.contains(parent));
        let is_output = self.output.as_deref() == Some(path);
        if is_searched && !is_output && (Inputs::is_candidate(path) || path.is_dir()) {
            return Some(Meaning::Layout);
        }
        None
    }
}
