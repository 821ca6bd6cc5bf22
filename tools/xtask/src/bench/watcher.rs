//! Drives a `clave watch` process, and times it from each save to the output being in place.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::hand_edits::HandEdits;
use super::measure::{Cost, median};
use super::workspace::{self, Change, Workspace};
use crate::clave::Clave;
use crate::files;
use crate::process::Process;

/// How long a build may take.
const PATIENCE: Duration = Duration::from_secs(120);

/// A running `clave watch`, which ends when this is dropped.
pub struct Watcher {
    process: Child,
    events: Receiver<(Instant, String)>,
    /// The files that it watches.
    pub workspace: Workspace,
    output: Utf8PathBuf,
    /// `clave build` with the same options, and its output.
    fresh_build: (Process, Utf8PathBuf),
}

/// What a rebuild took, or the medians of several.
#[derive(Clone, Copy)]
pub struct Rebuild {
    /// The time from the save, and the daemon's peak memory so far.
    pub cost: Cost,
    /// On how many functions a pass ran.
    pub optimized: usize,
}

impl Rebuild {
    /// The medians of `rebuilds`.
    pub fn typical(rebuilds: impl IntoIterator<Item = Result<Self>>) -> Result<Self> {
        let rebuilds = rebuilds.into_iter().collect::<Result<Vec<_>>>()?;
        let costs: Vec<_> = rebuilds.iter().map(|rebuild| rebuild.cost).collect();
        Ok(Self {
            cost: Cost::typical(&costs),
            optimized: median(rebuilds.iter().map(|rebuild| rebuild.optimized)),
        })
    }
}

impl Watcher {
    /// Watches a copy of `input` with `flags` and an empty disk cache, and waits for the first
    /// build.
    pub fn start(
        clave: &Clave,
        input: &Utf8Path,
        output_name: &str,
        flags: &[&str],
    ) -> Result<Self> {
        let workspace = Workspace::copy_of(input)?;
        let output = workspace.beside(output_name);
        let fresh_output = workspace.beside(&format!("fresh-{output_name}"));
        let fresh_build =
            (clave.build(&workspace.input).output(&fresh_output).args(flags), fresh_output);
        let watch =
            clave.watch(&workspace.input, &workspace.beside("cache")).output(&output).args(flags);
        let messages = std::fs::File::create(workspace.beside("messages"))?;
        let mut process =
            watch.command().stdin(Stdio::null()).stdout(Stdio::piped()).stderr(messages).spawn()?;

        let lines = BufReader::new(process.stdout.take().context("the pipe is missing")?).lines();
        let (sender, events) = mpsc::channel();
        std::thread::spawn(move || {
            for line in lines.map_while(Result::ok) {
                _ = sender.send((Instant::now(), line));
            }
        });
        let watcher = Self { process, events, workspace, output, fresh_build };
        watcher.finished_build(None)?;
        Ok(watcher)
    }

    /// Saves `change` and waits for the rebuild.
    pub fn save(&self, change: &Change) -> Result<Rebuild> {
        let saved = self.workspace.save(change)?;
        let (finished, optimized) = self.finished_build(Some(saved))?;
        Ok(Rebuild {
            cost: Cost { time: finished - saved, peak_bytes: Some(self.memory("VmHWM")?) },
            optimized,
        })
    }

    /// Renames an input, and waits for the rebuild.
    pub fn rename(&self, old: &str, new: &str) -> Result<()> {
        let renamed = Instant::now();
        std::fs::rename(self.workspace.input.join(old), self.workspace.input.join(new))?;
        self.finished_build(Some(renamed))?;
        Ok(())
    }

    /// Saves the first `count` hand edits, one after the other.
    pub fn edit_by_hand(&self, count: usize) -> Result<Rebuild> {
        let mut edits = HandEdits::of(&self.workspace.input)?;
        Rebuild::typical((0..count).map(|_| self.save(edits.advance())))
    }

    /// Saves each of `versions` in place of the module of its name.
    pub fn regenerate(&self, versions: &[Utf8PathBuf]) -> Result<Rebuild> {
        Rebuild::typical(versions.iter().map(|version| {
            self.save(&Change {
                name: workspace::name(version)?.to_owned(),
                text: files::read(version)?,
            })
        }))
    }

    /// How many bytes of the daemon are in memory now.
    pub fn resident_bytes(&self) -> Result<u64> {
        self.memory("VmRSS")
    }

    /// Ends the daemon. It is an error if its last output is not a fresh build's, since then its
    /// speed means nothing.
    pub fn finish(self) -> Result<()> {
        let (build, fresh_output) = &self.fresh_build;
        build.run()?;
        ensure!(
            files::read(&self.output)? == files::read(fresh_output)?,
            "the output differs from a fresh build's"
        );
        Ok(())
    }

    /// Waits for the first good build that ends after `saved`. Returns when it ended, and its count
    /// of functions.
    fn finished_build(&self, saved: Option<Instant>) -> Result<(Instant, usize)> {
        let mut last_diagnostic = Value::Null;
        loop {
            let (moment, line) = self.events.recv_timeout(PATIENCE).with_context(|| {
                let messages =
                    files::read_text(&self.workspace.beside("messages")).unwrap_or_default();
                format!("clave watch finished no build: {messages}")
            })?;
            let event: Value =
                serde_json::from_str(&line).with_context(|| format!("`{line}` is no event"))?;
            if event["event"] == "diagnostic" {
                last_diagnostic = event;
            } else if event["event"] == "finished" && Some(moment) > saved {
                ensure!(event["ok"] == true, "a build under watch failed: {last_diagnostic}");
                return Ok((
                    moment,
                    event["optimized"].as_array().context("`optimized` is no list")?.len(),
                ));
            }
        }
    }

    /// A `field` of the daemon's status in Linux's `/proc`, in bytes.
    fn memory(&self, field: &str) -> Result<u64> {
        let status =
            files::read_text(Utf8Path::new(&format!("/proc/{}/status", self.process.id())))?;
        let kilobytes =
            status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1));
        Ok(kilobytes.context("clave watch has ended")?.parse::<u64>()? * 1024)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
