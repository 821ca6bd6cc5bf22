//! Running other programs, with a bound on their time.

use std::io::{Read, Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use wait_timeout::ChildExt;

/// The signal that ends a process at its processor time limit.
const SIGXCPU: i32 = 24;
/// How long a process may take by the clock, unless it is told. It ends deadlocks, and is generous
/// for the sake of busy machines.
const PATIENCE: Duration = Duration::from_secs(15 * 60);
/// How many lines of a failed process's messages an error quotes.
const QUOTED_LINES: usize = 14;

/// A command line that can be run any number of times.
#[derive(Clone)]
pub struct Process {
    words: Vec<String>,
    folder: Option<Utf8PathBuf>,
    processor_seconds: Option<u32>,
    patience: Duration,
}

impl Process {
    /// A call of `program` without arguments.
    pub fn new(program: impl ToString) -> Self {
        Self {
            words: vec![program.to_string()],
            folder: None,
            processor_seconds: None,
            patience: PATIENCE,
        }
    }

    /// Adds an argument.
    pub fn arg(mut self, word: impl ToString) -> Self {
        self.words.push(word.to_string());
        self
    }

    /// Adds arguments.
    pub fn args(self, words: impl IntoIterator<Item: ToString>) -> Self {
        words.into_iter().fold(self, Self::arg)
    }

    /// Adds `-o FILE`.
    pub fn output(self, file: &Utf8Path) -> Self {
        self.arg("-o").arg(file)
    }

    /// Runs in `folder`.
    pub fn in_folder(self, folder: &Utf8Path) -> Self {
        Self { folder: Some(folder.to_owned()), ..self }
    }

    /// Ends the process after this much processor time, which unlike the clock does not depend on
    /// the machine's load.
    pub fn limit_seconds(self, seconds: u32) -> Self {
        Self { processor_seconds: Some(seconds), ..self }
    }

    /// Lets the process take this long by the clock.
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Makes this command line the last arguments of `wrapper`.
    pub fn under(self, wrapper: Self) -> Self {
        Self { words: wrapper.args(&self.words).words, ..self }
    }

    /// The name of the program, without its folder.
    pub fn program(&self) -> &str {
        self.words[0].rsplit('/').next().unwrap_or_default()
    }

    /// Runs to a successful end and returns the standard output.
    pub fn run(&self) -> Result<Vec<u8>> {
        self.filter(&[])
    }

    /// Runs to a successful end and returns the one line that was printed.
    pub fn line(&self) -> Result<String> {
        Ok(String::from_utf8(self.run()?)?.trim().to_owned())
    }

    /// Runs to a successful end on `input` and returns the standard output.
    pub fn filter(&self, input: &[u8]) -> Result<Vec<u8>> {
        Ok(self.attempt(input)?.successful()?.stdout)
    }

    /// Runs on `input`. Only a failure to start is an error.
    pub fn attempt(&self, input: &[u8]) -> Result<Outcome> {
        // Files in place of pipes: neither side can block, whatever the sizes.
        let mut stdin = tempfile::tempfile()?;
        let stdout = tempfile::tempfile()?;
        let stderr = tempfile::tempfile()?;
        stdin.write_all(input)?;
        stdin.rewind()?;
        let mut command = self.command();
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);

        let start = Instant::now();
        let mut child =
            command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
        let status = child.wait_timeout(self.patience)?;
        let elapsed = start.elapsed();
        if status.is_none() {
            child.kill()?;
            child.wait()?;
        }
        Ok(Outcome {
            program: self.program().to_owned(),
            status: status.filter(|status| status.signal() != Some(SIGXCPU)),
            stdout: read_back(stdout)?,
            stderr: String::from_utf8_lossy(&read_back(stderr)?).into_owned(),
            elapsed,
        })
    }

    /// The command, for a caller that talks to the process while it runs.
    pub fn command(&self) -> Command {
        let mut line = self.clone();
        if let Some(seconds) = self.processor_seconds {
            line = line.under(
                Self::new("prlimit")
                    .arg("--core=0")
                    .arg(format!("--cpu={seconds}:{}", seconds + 1)),
            );
        }
        let mut command = Command::new(&line.words[0]);
        command.args(&line.words[1..]);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }
}

impl std::fmt::Display for Process {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.words.join(" "))
    }
}

fn read_back(mut file: std::fs::File) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut content)?;
    Ok(content)
}

/// How a process ended, and what it printed.
pub struct Outcome {
    program: String,
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
    /// What it wrote to standard output.
    pub stdout: Vec<u8>,
    /// What it wrote to standard error.
    pub stderr: String,
    /// How long it took by the clock.
    pub elapsed: Duration,
}

impl Outcome {
    /// The exit status, unless a signal or a time limit ended the process.
    pub fn code(&self) -> Option<i32> {
        self.status?.code()
    }

    /// This outcome, or its description as an error if the exit status was not 0.
    pub fn successful(self) -> Result<Self> {
        ensure!(self.code() == Some(0), "{self}");
        Ok(self)
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.status {
            Some(status) => write!(formatter, "{} ended with {status}", self.program)?,
            None => write!(formatter, "{} ran out of time", self.program)?,
        }
        for line in self.stderr.lines().filter(|line| !line.is_empty()).take(QUOTED_LINES) {
            write!(formatter, "\n{line:.240}")?;
        }
        Ok(())
    }
}

/// The words of the messages in `text`, without the frame of a diagnostic.
pub fn in_one_line(text: &str) -> String {
    let is_blank =
        |character: char| character.is_whitespace() || matches!(character, '─'..='╿' | '·');
    text.split(is_blank).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_passes_more_than_a_pipe_holds() {
        let input = vec![b'x'; 1 << 20];
        assert_eq!(Process::new("cat").filter(&input).unwrap(), input);
    }

    #[test]
    fn a_diagnostic_fits_in_one_line() {
        assert_eq!(
            in_one_line("× wrong\n   ╭─[a.ll:1:2]\n 1 │ ret\n   · ─┬─\n"),
            "× wrong [a.ll:1:2] 1 ret"
        );
    }

    #[test]
    fn a_failure_quotes_the_messages() {
        let error = Process::new("sh").args(["-c", "echo no >&2; exit 3"]).run().unwrap_err();
        assert_eq!(error.to_string(), "sh ended with exit status: 3\nno");
    }
}
