//! `clave watch`: builds, waits until a save is complete, and builds again.
//!
//! It watches folders and never files, since a watch on a file goes silent after the first save by
//! rename. Any sign of a save cancels the running build, and the next one starts when nothing is
//! being written, so the last state wins.

mod interests;
mod pending;
mod renewal;

use std::sync::Arc;
use std::time::Instant;

use clave_ir::Diagnostic;
use interests::Interests;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use pending::{Changes, Pending};
use renewal::Renewal;

use crate::Status;
use crate::project::Project;

/// Runs until it is interrupted. An error is a wrong call.
pub fn watch(mut project: Project) -> Result<Status, Diagnostic> {
    crate::interrupt::always_handle();
    let pending = Arc::new(Pending::new(project.database.canceller()));
    let mut changes = Changes::Anything;
    let mut _watcher = None;
    let mut interests = Arc::new(Interests::default());
    let mut is_first = true;
    let mut is_cached = false;
    let mut renewal = Renewal::default();
    let mut successor = None;
    loop {
        let started = Instant::now();
        let loaded = match changes {
            Changes::Contents(names)
                if names.iter().all(|name| interests.has_same_members(name)) =>
            {
                for name in &names {
                    project.read(name);
                }
                Ok(())
            }
            Changes::Contents(_) | Changes::Anything => match survey(&project, &pending) {
                Ok((inputs, watcher, watched)) => {
                    interests = watched;
                    _watcher = Some(watcher);
                    project.load(inputs)
                }
                Err(cause) => {
                    let error = Diagnostic::error(
                        "clave::watch",
                        format!("cannot watch the inputs: {cause}"),
                    );
                    project.refuse(error, started);
                    return Ok(Status::Failure);
                }
            },
        };
        let is_loaded = loaded.is_ok();
        match loaded {
            Ok(()) if let Some(program) = successor => {
                return Err(renewal::hand_over(project, program));
            }
            // A build is only cancelled by a change, which is pending by now and starts the next.
            Ok(()) => {
                if project.build(started) == Ok(Status::Success) {
                    successor = renewal.successor(&project.database);
                    // The cache is for starting warm, so other edits are spared the time.
                    if !is_cached || successor.is_some() {
                        is_cached = project.database.save_cache().is_ok();
                    }
                }
            }
            Err(wrong_call) if is_first => return Err(wrong_call),
            Err(error) => project.refuse(error, started),
        }
        changes = pending.wait();
        if !is_loaded {
            changes = Changes::Anything;
        }
        is_first = false;
    }
}

/// Finds the inputs, and watches all that decides what they are. It searches again once the watches
/// are in place, so that nothing appears unseen between the two.
fn survey(
    project: &Project,
    pending: &Arc<Pending>,
) -> notify::Result<(crate::files::Inputs, RecommendedWatcher, Arc<Interests>)> {
    let look = || {
        let inputs = project.find_inputs();
        (Interests::new(&project.arguments, &inputs, project.destination.real_path()), inputs)
    };
    let mut seen = look();
    loop {
        let interests = Arc::new(seen.0);
        let watcher = start_watcher(&interests, pending)?;
        let again = look();
        if again.0.watched == interests.watched
            && again.0.members == interests.members
            && again.1 == seen.1
        {
            return Ok((again.1, watcher, interests));
        }
        seen = again;
    }
}

fn start_watcher(
    interests: &Arc<Interests>,
    pending: &Arc<Pending>,
) -> notify::Result<RecommendedWatcher> {
    let kinds = EventKindMask::CREATE
        | EventKindMask::REMOVE
        | EventKindMask::MODIFY_DATA
        | EventKindMask::MODIFY_NAME
        | EventKindMask::ACCESS_CLOSE;
    let handler_interests = Arc::clone(interests);
    let pending = Arc::clone(pending);
    let handler =
        move |event: notify::Result<notify::Event>| pending.note(event.ok(), &handler_interests);
    let mut watcher =
        RecommendedWatcher::new(handler, notify::Config::default().with_event_kinds(kinds))?;
    for (folder, &holds_inputs) in &interests.watched {
        match watcher.watch(folder, RecursiveMode::NonRecursive) {
            // The watch on the parent tells of a folder that is gone, and one on the way may well
            // be unreadable.
            Err(cause) if holds_inputs && folder.is_dir() => return Err(cause),
            _ => {}
        }
    }
    Ok(watcher)
}
