//! Downloads the upstream archives of Debian's source packages, with apt.

use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::Project;
use crate::files;
use crate::process::Process;

/// The release of Debian that has the pinned versions.
const RELEASE: &str = "bookworm";

/// The project's archive in `folder`, where it is downloaded unless it is there.
pub(super) fn archive(project: &Project, folder: &Utf8Path) -> Result<Utf8PathBuf> {
    static APT: Mutex<()> = Mutex::new(());
    let _only_user = APT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(archive) = find(project, folder) {
        return Ok(archive);
    }
    // apt gets lists of its own, so the machine's need no sources.
    let lists = folder.join("lists");
    let sources = folder.join("sources.list");
    let keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
    files::write(
        &sources,
        format!("deb-src [signed-by={keyring}] http://deb.debian.org/debian {RELEASE} main\n"),
    )?;
    std::fs::create_dir_all(lists.join("partial"))?;
    let apt = Process::new("apt-get")
        .arg(format!("-oDir::Etc::SourceList={sources}"))
        .arg(format!("-oDir::State::Lists={lists}"))
        .args([
            "-oDir::Etc::SourceParts=-",
            "-oDir::Cache::SrcPkgCache=",
            "-oDir::Cache::PkgCache=",
            "-qq",
        ])
        .in_folder(folder);
    apt.clone().arg("update").run()?;
    apt.args(["source", "--only-source", "--tar-only", "--download-only", project.package])
        .run()?;
    find(project, folder).with_context(|| format!("{RELEASE} has no {project} {}", project.version))
}

fn find(project: &Project, folder: &Utf8Path) -> Option<Utf8PathBuf> {
    let name = |compression| format!("{project}_{}.orig.tar.{compression}", project.version);
    ["gz", "xz", "bz2"]
        .into_iter()
        .map(|compression| folder.join(name(compression)))
        .find(|path| path.exists())
}
