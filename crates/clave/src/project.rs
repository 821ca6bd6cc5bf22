//! A database, with the files on disk that feed it and that it writes.

use std::collections::{BTreeMap, HashMap};
use std::io::IsTerminal;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use clave_db::{Build, Cancelled, Database, Options, Output, Record, Report};
use clave_ir::Diagnostic;

use crate::Status;
use crate::arguments::{BuildArguments, Emit, SourceArguments};
use crate::files::{self, Destination, Inputs, STANDARD_INPUT, Written, wrong_call};
use crate::messages::Messages;

pub struct Project {
    pub database: Database,
    pub arguments: Vec<Utf8PathBuf>,
    pub inputs: Inputs,
    pub destination: Destination,
    pub messages: Messages,
    /// Why each input that cannot be read cannot. The database keeps its last text, and so its memos.
    unreadable: BTreeMap<Utf8PathBuf, Diagnostic>,
    /// The outputs on disk, each with its input. Only a daemon remembers them.
    written: Option<HashMap<Utf8PathBuf, (Utf8PathBuf, Written)>>,
}

impl Project {
    pub fn checking(sources: &SourceArguments, messages: Messages) -> Result<Self, Diagnostic> {
        Self::new(sources, sources.options(), Destination::Nowhere, messages)
    }

    pub fn building(build: &BuildArguments, messages: Messages) -> Result<Self, Diagnostic> {
        let destination = match (&build.output, &build.out_dir) {
            (Some(path), _) if path != STANDARD_INPUT => Destination::File(path.clone()),
            (_, Some(_)) if build.sources.link => {
                return Err(wrong_call("--link gives one output, so --out-dir does not apply", "name it with -o"));
            }
            (_, Some(folder)) => Destination::Folder(folder.clone()),
            _ if build.emit == Some(Emit::Bytecode) && std::io::stdout().is_terminal() => {
                return Err(wrong_call("bytecode is not for a terminal", "name a file with -o"));
            }
            _ => Destination::StandardOutput,
        };
        Self::new(&build.sources, build.options(), destination, messages)
    }

    pub fn watching(build: &BuildArguments, messages: Messages) -> Result<Self, Diagnostic> {
        if build.sources.inputs.iter().any(|input| input == STANDARD_INPUT) {
            return Err(wrong_call("standard input cannot be watched", "name a file or a folder"));
        }
        Ok(Self { written: Some(HashMap::new()), ..Self::building(build, messages.with_summaries())? })
    }

    fn new(
        sources: &SourceArguments,
        options: Options,
        destination: Destination,
        messages: Messages,
    ) -> Result<Self, Diagnostic> {
        if destination == Destination::StandardOutput && messages.uses_standard_output() {
            return Err(wrong_call("JSON events and the output cannot share standard output", "give -o or --out-dir"));
        }
        let record = match (sources.explain, messages.tells_activity()) {
            (true, _) => Record::Reasons,
            (_, true) => Record::Steps,
            _ => Record::Nothing,
        };
        Ok(Self {
            database: Database::new(Options { record, ..options }),
            arguments: sources.inputs.clone(),
            inputs: Inputs::default(),
            destination,
            messages,
            unreadable: BTreeMap::new(),
            written: None,
        })
    }

    /// Reads the inputs and builds them.
    pub fn run_once(mut self) -> Result<Status, Diagnostic> {
        let started = Instant::now();
        self.load(self.find_inputs())?;
        let status = self.build(started).unwrap_or(Status::Failure);
        // The process is about to end, and freeing the memos one by one would only delay that.
        std::mem::forget(self);
        Ok(status)
    }

    pub fn find_inputs(&self) -> Inputs {
        Inputs::find(&self.arguments, self.destination.real_path().as_deref())
    }

    /// Makes `inputs` the files of the database. An error means that their outputs have no safe place.
    pub fn load(&mut self, inputs: Inputs) -> Result<(), Diagnostic> {
        self.destination.check(&inputs, self.database.options())?;
        for gone in self.inputs.files.keys().filter(|name| !inputs.files.contains_key(*name)) {
            self.database.remove_source(gone);
            self.unreadable.remove(gone);
        }
        self.inputs = inputs;
        for name in self.inputs.files.keys().cloned().collect::<Vec<_>>() {
            self.read(&name);
        }
        Ok(())
    }

    /// Reads one input again.
    pub fn read(&mut self, name: &Utf8Path) {
        let Some(input) = self.inputs.files.get(name) else { return };
        match input.read() {
            Ok(text) => {
                self.database.set_source(name, text);
                self.database.set_rank(name, input.rank);
                self.unreadable.remove(name);
            }
            Err(error) => _ = self.unreadable.insert(name.to_owned(), error),
        }
    }

    /// Builds, writes the outputs and reports.
    pub fn build(&mut self, started: Instant) -> Result<Status, Cancelled> {
        let mut errors: Vec<_> = self.inputs.errors.iter().chain(self.unreadable.values()).cloned().collect();
        let lacks_a_part = self.database.options().link && !errors.is_empty();
        let mut build = match self.destination == Destination::Nowhere || lacks_a_part {
            true => self.database.check()?,
            false => self.database.build()?,
        };
        let outputs = build.outputs.iter().filter(|output| !self.unreadable.contains_key(&output.input));
        errors.extend(outputs.collect::<Vec<_>>().into_iter().filter_map(|output| self.write(output).err()));
        self.remove_orphans();
        build.reports.extend(errors.into_iter().map(Report::unlocated));
        Ok(self.finish(&build, started))
    }

    /// Reports a build that could not start.
    pub fn refuse(&self, error: Diagnostic, started: Instant) {
        let reports = vec![Report::unlocated(error)];
        self.finish(&Build { outputs: Vec::new(), reports, functions: 0, activity: Vec::new() }, started);
    }

    fn finish(&self, build: &Build, started: Instant) -> Status {
        self.messages.finished(build, started.elapsed());
        if build.is_ok() { Status::Success } else { Status::Failure }
    }

    fn write(&mut self, output: &Output) -> Result<(), Diagnostic> {
        let Some(path) =
            self.destination.path(&self.inputs.files[&output.input], output.encoding.extension(output.language))
        else {
            return files::write_standard_output(&output.bytes);
        };
        let Some(written) = &mut self.written else { return files::write_file(&path, &output.bytes).map(drop) };
        let before = written.remove(&path).map(|entry| entry.1).or_else(|| Written::found_at(&path));
        let now = match before.filter(|before| before.holds(&path, &output.bytes)) {
            Some(unchanged) => unchanged,
            None => files::write_file(&path, &output.bytes)?,
        };
        written.insert(path, (output.input.clone(), now));
        Ok(())
    }

    /// Deletes the outputs of files that have left their folder, unless something else has changed them since.
    fn remove_orphans(&mut self) {
        let (Destination::Folder(_), Some(written)) = (&self.destination, &mut self.written) else { return };
        if !self.inputs.errors.is_empty() {
            return;
        }
        for (path, (_, orphan)) in written.extract_if(|_, (input, _)| !self.inputs.files.contains_key(input)) {
            if orphan.is_intact(&path) {
                _ = std::fs::remove_file(&path);
            }
        }
    }
}
