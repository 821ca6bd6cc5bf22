//! A database, with the files on disk that feed it and that it writes.

use std::collections::{BTreeMap, HashMap};
use std::io::IsTerminal;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use clave_db::{Build, Cancelled, Database, Encoding, Language, Options, Output, Report};
use clave_ir::Diagnostic;
use clave_native::Artifact;

use crate::arguments::{BuildArguments, SourceArguments};
use crate::files::{self, Destination, Inputs, STANDARD_INPUT, Written, wrong_call};
use crate::format::Emit;
use crate::messages::{Messages, with_progress_bar};
use crate::native::Native;
use crate::{Status, Tool, program};

pub struct Project {
    pub database: Database,
    pub arguments: Vec<Utf8PathBuf>,
    pub inputs: Inputs,
    pub destination: Destination,
    pub messages: Messages,
    /// The kind of the outputs, unless each is like its input.
    format: Option<Emit>,
    backend: Option<Native>,
    /// Whether each good build restarts the program.
    runs: bool,
    /// Why each input that cannot be read cannot. The database keeps its last text, and so its
    /// memos.
    unreadable: BTreeMap<Utf8PathBuf, Diagnostic>,
    /// The outputs on disk, each with its input. Only a daemon remembers them.
    written: Option<HashMap<Utf8PathBuf, (Utf8PathBuf, Written)>>,
}

impl Project {
    pub fn checking(
        tool: &Tool,
        sources: &SourceArguments,
        messages: Messages,
    ) -> Result<Self, Diagnostic> {
        Self::new(sources, sources.options(tool), Destination::Nowhere, messages)
    }

    pub fn building(
        tool: &Tool,
        build: &BuildArguments,
        messages: Messages,
    ) -> Result<Self, Diagnostic> {
        let options = Options { builds_once: true, ..build.options(tool)? };
        Self::with_outputs(tool, build, options, messages)
    }

    fn with_outputs(
        tool: &Tool,
        build: &BuildArguments,
        options: Options,
        messages: Messages,
    ) -> Result<Self, Diagnostic> {
        let destination = destination(build, &options)?;
        let mut project = Self::new(&build.sources, options, destination, messages)?;
        project.format = build.format();
        if let Some(artifact) = build.artifact() {
            project.backend =
                Some(Native::new(build, artifact, build.sources.store(tool)?, &project.database)?);
        }
        Ok(project)
    }

    pub fn watching(
        tool: &Tool,
        build: &BuildArguments,
        runs: bool,
        messages: Messages,
    ) -> Result<Self, Diagnostic> {
        if build.sources.inputs.iter().any(|input| input == STANDARD_INPUT) {
            return Err(wrong_call("standard input cannot be watched", "name a file or a folder"));
        }
        if runs
            && (build.artifact() != Some(Artifact::Executable) || build.goes_to_standard_output())
        {
            return Err(wrong_call("--run needs a program to run", "add --emit exe -o FILE"));
        }
        let project =
            Self::with_outputs(tool, build, build.options(tool)?, messages.with_summaries())?;
        Ok(Self { written: Some(HashMap::new()), runs, ..project })
    }

    fn new(
        sources: &SourceArguments,
        options: Options,
        destination: Destination,
        messages: Messages,
    ) -> Result<Self, Diagnostic> {
        if destination == Destination::StandardOutput && messages.uses_standard_output() {
            return Err(wrong_call(
                "JSON events and the output cannot share standard output",
                "give -o or --out-dir",
            ));
        }
        let record = sources.record(messages);
        Ok(Self {
            database: Database::new(Options { record, ..options }),
            arguments: sources.inputs.clone(),
            inputs: Inputs::default(),
            destination,
            messages,
            format: None,
            backend: None,
            runs: false,
            unreadable: BTreeMap::new(),
            written: None,
        })
    }

    /// Reads the inputs and builds them.
    pub fn run_once(mut self) -> Result<Status, Diagnostic> {
        if self.backend.is_some() {
            crate::interrupt::handle();
        }
        let started = Instant::now();
        self.load(self.find_inputs())?;
        let status = self.build(started).unwrap_or(Status::Failure);
        _ = self.database.save_cache();
        // The process is about to end, and freeing the memos one by one would only delay that.
        std::mem::forget(self);
        Ok(status)
    }

    pub fn find_inputs(&self) -> Inputs {
        Inputs::find(&self.arguments, self.destination.real_path().as_deref())
    }

    /// Makes `inputs` the files of the database. An error means that their outputs have no safe
    /// place.
    pub fn load(&mut self, inputs: Inputs) -> Result<(), Diagnostic> {
        let link = self.database.options().link;
        let count = if link { 1 } else { inputs.files.len() };
        let likely =
            inputs.files.keys().take(count).map(|name| (&**name, self.likely_extension(name)));
        self.destination.check(&inputs, &likely.collect::<Vec<_>>())?;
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
        let mut errors: Vec<_> =
            self.inputs.errors.iter().chain(self.unreadable.values()).cloned().collect();
        let lacks_a_part = self.database.options().link && !errors.is_empty();
        let mut build = with_progress_bar(&self.database.progress(), || match &self.backend {
            _ if self.destination == Destination::Nowhere || lacks_a_part => self.database.check(),
            Some(backend) => backend.build(&self.database.own_snapshot()),
            None => self.database.build(),
        })?;
        self.remove_orphans();
        errors.extend(self.write_all(&build.outputs));
        if build.is_ok() && errors.is_empty() {
            if let Some(backend) = &self.backend {
                backend.forget_unused();
            }
            if self.runs
                && let Some(path) = self.destination.real_path()
            {
                errors.extend(program::restart(&path, self.messages).err());
            }
        }
        let warnings = self.backend.iter().flat_map(Native::take_warnings);
        build.reports.extend(warnings.chain(errors).map(Report::unlocated));
        Ok(self.finish(&build, started))
    }

    /// Reports a build that could not start.
    pub fn refuse(&self, error: Diagnostic, started: Instant) {
        let reports = vec![Report::unlocated(error)];
        self.finish(
            &Build { outputs: Vec::new(), reports, functions: 0, activity: Vec::new() },
            started,
        );
    }

    fn finish(&self, build: &Build, started: Instant) -> Status {
        let native = self.backend.as_ref().map(Native::take_work);
        self.messages.finished(build, native, started.elapsed());
        if build.is_ok() { Status::Success } else { Status::Failure }
    }

    fn extension(&self, language: Language, encoding: Encoding) -> &'static str {
        self.format.map_or(encoding.extension(language), Emit::extension)
    }

    /// The extension of the output of `input`, as far as its name tells.
    fn likely_extension(&self, input: &Utf8Path) -> &'static str {
        let Options { emit, encoding, .. } = *self.database.options();
        let language = emit.or(Language::of_path(input)).unwrap_or(Language::Llvm);
        self.extension(language, encoding.or(Encoding::of_path(input)).unwrap_or(Encoding::Text))
    }

    /// Writes the outputs whose inputs could be read, and gives the errors.
    fn write_all(&mut self, outputs: &[Output]) -> Vec<Diagnostic> {
        // An input's name may not have told its format, and so the name of its output.
        let name = |output: &Output| self.extension(output.language, output.encoding);
        let names: Vec<_> = outputs.iter().map(|output| (&*output.input, name(output))).collect();
        let is_as_likely = |&(input, extension)| self.likely_extension(input) == extension;
        if !names.iter().all(is_as_likely)
            && let Err(error) = self.destination.check(&self.inputs, &names)
        {
            return vec![error];
        }
        let mut errors = Vec::new();
        for output in outputs {
            if !self.unreadable.contains_key(&output.input) {
                errors.extend(self.write(output).err());
            }
        }
        errors
    }

    fn write(&mut self, output: &Output) -> Result<(), Diagnostic> {
        let is_program =
            self.backend.as_ref().is_some_and(|backend| backend.artifact().is_linked());
        let Some(path) = self.destination.path(
            &self.inputs.files[&output.input],
            self.extension(output.language, output.encoding),
        ) else {
            return files::write_standard_output(&output.bytes);
        };
        let Some(written) = &mut self.written else {
            return files::write_file(&path, &output.bytes, is_program).map(drop);
        };
        let before =
            written.remove(&path).map(|entry| entry.1).or_else(|| Written::found_at(&path));
        let now = match before.filter(|before| before.holds(&path, &output.bytes)) {
            Some(unchanged) => unchanged,
            None => files::write_file(&path, &output.bytes, is_program)?,
        };
        written.insert(path, (output.input.clone(), now));
        Ok(())
    }

    /// Deletes the outputs of files that have left their folder, unless something else has changed
    /// them since, and then the folders that this empties.
    pub fn remove_orphans(&mut self) {
        let (Destination::Folder(root), Some(written)) = (&self.destination, &mut self.written)
        else {
            return;
        };
        if !self.inputs.errors.is_empty() {
            return;
        }
        for (path, (_, orphan)) in
            written.extract_if(|_, (input, _)| !self.inputs.files.contains_key(input))
        {
            if !orphan.is_intact(&path) || std::fs::remove_file(&path).is_err() {
                continue;
            }
            for folder in path.ancestors().skip(1) {
                if folder == root || std::fs::remove_dir(folder).is_err() {
                    break;
                }
            }
        }
    }
}

/// Where the outputs go. An error is a wrong call.
fn destination(build: &BuildArguments, options: &Options) -> Result<Destination, Diagnostic> {
    if !build.linker_arguments.is_empty() && !build.artifact().is_some_and(Artifact::is_linked) {
        let message = "what follows `--` is for the linker, and nothing is linked";
        return Err(wrong_call(message, "add --emit exe"));
    }
    if let Some(output) = &build.output
        && output.is_file()
        && build
            .linker_arguments
            .iter()
            .any(|word| files::real_path(word.as_ref()) == files::real_path(output.as_ref()))
    {
        let message = format!("the output `{output}` is also an input of the linker");
        return Err(wrong_call(message, "write the output somewhere else"));
    }
    let is_binary = build.format().is_some_and(|format| !format.is_text());
    match (&build.output, &build.out_dir) {
        (Some(path), _) if path.as_str().ends_with(std::path::is_separator) => {
            Err(wrong_call(format!("-o names a file, and `{path}` is a folder"), "use --out-dir"))
        }
        (Some(path), _) if path != STANDARD_INPUT => Ok(Destination::File(path.clone())),
        (_, Some(_)) if options.link => {
            let message = "linking gives one output, so --out-dir does not apply";
            Err(wrong_call(message, "name it with -o"))
        }
        (_, Some(folder)) => Ok(Destination::Folder(folder.clone())),
        (output, None) if is_binary && (output.is_none() || std::io::stdout().is_terminal()) => {
            Err(wrong_call("the output is not text, so it needs a file", "name one with -o"))
        }
        _ => Ok(Destination::StandardOutput),
    }
}
