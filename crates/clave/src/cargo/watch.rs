//! `cargo clave watch`: runs cargo again on every save, and stops what the last run has started.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use clave_ir::Diagnostic;
use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use walkdir::{DirEntry, WalkDir};

use super::command_line::CommandLine;
use super::session::{Session, metadata};
use crate::program;

/// How long it has to be quiet after a change. An editor may take several steps to save, and may
/// save several files.
const QUIET: Duration = Duration::from_millis(30);

pub fn watch(session: &Session, line: &CommandLine) -> Result<ExitCode, Diagnostic> {
    let (sender, events) = channel();
    let kinds = EventKindMask::CREATE
        | EventKindMask::REMOVE
        | EventKindMask::MODIFY_DATA
        | EventKindMask::MODIFY_NAME;
    let config = notify::Config::default().with_event_kinds(kinds);
    let mut watcher = RecommendedWatcher::new(sender, config).map_err(cannot_watch)?;
    let mut packages = local_packages(line)?;
    loop {
        for folder in packages.iter().flat_map(|package| source_folders(package, session)) {
            match watcher.watch(&folder, RecursiveMode::NonRecursive) {
                Err(cause) if folder.is_dir() => return Err(cannot_watch(cause)),
                _ => {}
            }
        }
        program::replace(&mut session.cargo(line))?;
        let changed = wait_for_change(&events, session)?;
        // While a manifest is broken the last packages stay, and cargo says what is wrong.
        if changed.iter().any(|path| path.ends_with("Cargo.toml")) {
            packages = local_packages(line).unwrap_or(packages);
        }
    }
}

/// The folders of the workspace, and of the packages that it names by path.
fn local_packages(line: &CommandLine) -> Result<BTreeSet<PathBuf>, Diagnostic> {
    let metadata = metadata(line, &["--quiet"])?;
    let local = metadata.packages.iter().filter(|package| package.source.is_none());
    let folders = local.filter_map(|package| package.manifest_path.parent());
    Ok(folders.chain([&*metadata.workspace_root]).map(PathBuf::from).collect())
}

fn source_folders(package: &Path, session: &Session) -> impl Iterator<Item = PathBuf> {
    let holds_sources = |entry: &DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        let is_hidden = entry.depth() > 0 && name.starts_with(b".") && name != b".cargo";
        entry.file_type().is_dir() && !is_hidden && !is_output_folder(entry.path(), session)
    };
    let entries = WalkDir::new(package).follow_links(true).into_iter();
    entries.filter_entry(holds_sources).flatten().map(DirEntry::into_path)
}

fn is_output_folder(path: &Path, session: &Session) -> bool {
    session.folder().parent() == Some(path) || path.join("CACHEDIR.TAG").exists()
}

/// Waits until a source has changed and all is quiet again, and gives the paths that changed.
fn wait_for_change(
    events: &Receiver<notify::Result<Event>>,
    session: &Session,
) -> Result<Vec<PathBuf>, Diagnostic> {
    while let Ok(first) = events.recv() {
        let later = std::iter::from_fn(|| events.recv_timeout(QUIET).ok());
        let mut changed = Vec::new();
        let mut has_lost_some = false;
        for event in std::iter::once(first).chain(later) {
            match event {
                Ok(event) if !event.need_rescan() => changed.extend(event.paths),
                _ => has_lost_some = true,
            }
        }
        if has_lost_some || changed.iter().any(|path| is_source(path, session)) {
            return Ok(changed);
        }
    }
    Err(cannot_watch("the system has stopped reporting"))
}

/// What a program or an editor writes beside the sources must not start a build.
fn is_source(path: &Path, session: &Session) -> bool {
    if path.is_dir() {
        return !is_output_folder(path, session) && source_folders(path, session).any(has_code);
    }
    is_code(path) || is_a_dependency(path, session)
}

fn is_code(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && path.extension().is_some_and(|extension| extension == "rs" || extension == "toml")
}

fn has_code(folder: PathBuf) -> bool {
    folder.read_dir().into_iter().flatten().flatten().any(|entry| is_code(&entry.path()))
}

/// Whether cargo lists `path`, or a folder that holds it, among the inputs of something that it has
/// built. Those are the files that are included, and the ones that build scripts name.
fn is_a_dependency(path: &Path, session: &Session) -> bool {
    // The lists stand beside the outputs, in TRIPLE/PROFILE.
    let entries = WalkDir::new(session.folder()).min_depth(3).max_depth(3).into_iter().flatten();
    let lists = entries.filter(|entry| entry.path().extension().is_some_and(|it| it == "d"));
    lists.filter_map(|list| std::fs::read_to_string(list.path()).ok()).any(|list| {
        let list = list.replace("\\ ", "\0");
        let mut inputs = list.split_whitespace().skip(1);
        inputs.any(|input| path.starts_with(input.replace('\0', " ")))
    })
}

fn cannot_watch(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("clave::watch", format!("cannot watch the sources: {cause}"))
}
