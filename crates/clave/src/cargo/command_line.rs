//! cargo's command line, as far as it says where and for what a build is.

use std::ffi::OsString;

use clave_ir::Diagnostic;

use crate::files::wrong_call;

pub const HELP: &str = "\
Builds a Rust project with clave as its optimizer

Usage: cargo clave build|run|test|bench|install|clean [CARGO'S OPTIONS]
       cargo clave watch [build|run|test] [CARGO'S OPTIONS]

`cargo help build` lists the options. The outputs are in target/clave/TRIPLE/PROFILE.
";

/// cargo's commands, each with its short name and the profile that it takes by default.
const COMMANDS: [(&str, &str, &str); 6] = [
    ("build", "b", "dev"),
    ("run", "r", "dev"),
    ("test", "t", "test"),
    ("bench", "bench", "bench"),
    ("install", "install", "release"),
    ("clean", "clean", "dev"),
];

/// The options that have a value in the next word, which is then no option itself.
#[rustfmt::skip]
const WITH_VALUE: [&str; 30] = [
    "-p", "--package", "--exclude", "--bin", "--example", "--test", "--bench", "-F", "--features",
    "-j", "--jobs", "--profile", "--target", "--target-dir", "--manifest-path", "--lockfile-path",
    "--message-format", "--color", "--config", "-Z", "--artifact-dir", "--path", "--root", "--git",
    "--branch", "--tag", "--rev", "--version", "--index", "--registry",
];

pub struct CommandLine {
    pub watches: bool,
    pub command: &'static str,
    /// All that follows the command, but for `--target-dir`.
    pub arguments: Vec<OsString>,
    pub profile: String,
    pub is_quiet: bool,
    pub names_target: bool,
    pub target_folder: Option<String>,
    /// The manifest, unless it is the one that the working folder is in.
    pub manifest: Option<String>,
    /// The values of `--config`.
    pub settings: Vec<String>,
}

impl CommandLine {
    /// It is `None` for a call that asks for help.
    pub fn parse(arguments: Vec<OsString>) -> Result<Option<Self>, Diagnostic> {
        let mut words = arguments.into_iter().peekable();
        // cargo passes the name of the subcommand on.
        words.next_if(|word| word == "clave");
        let watches = words.next_if(|word| word == "watch").is_some();
        let name = match words.next_if(|word| !word.as_encoded_bytes().starts_with(b"-")) {
            Some(name) => name,
            None if watches => "build".into(),
            None => return Ok(None),
        };
        let Some(&(command, _, profile)) =
            COMMANDS.iter().find(|row| name == row.0 || name == row.1)
        else {
            let message = format!("`cargo clave` has no command `{}`", name.display());
            let error =
                wrong_call(message, "it has build, run, test, bench, install, clean and watch");
            return Err(error.suggest(&name.to_string_lossy(), COMMANDS.map(|row| row.0)));
        };
        if watches && matches!(command, "install" | "clean") {
            let message = format!("`{command}` cannot be watched");
            return Err(wrong_call(message, "watch build, run, test or bench"));
        }
        let mut line = Self {
            watches,
            command,
            arguments: Vec::new(),
            profile: profile.to_owned(),
            is_quiet: false,
            names_target: false,
            target_folder: None,
            manifest: None,
            settings: Vec::new(),
        };
        while let Some(word) = words.next_if(|word| line.is_for_cargo(word)) {
            let text = word.to_string_lossy().into_owned();
            let next = if WITH_VALUE.contains(&&*text) { words.next() } else { None };
            let (option, value) = match (&next, text.split_once('=')) {
                (Some(next), _) => (&*text, next.to_string_lossy()),
                (None, Some((option, value))) => (option, value.into()),
                (None, None) => (&*text, "".into()),
            };
            line.note(option, value.into_owned());
            if option != "--target-dir" {
                line.arguments.push(word);
                line.arguments.extend(next);
            }
        }
        line.arguments.extend(words);
        Ok(Some(line))
    }

    /// `run` gives its program all from the first word that is no option.
    fn is_for_cargo(&self, word: &OsString) -> bool {
        word != "--" && (self.command != "run" || word.as_encoded_bytes().starts_with(b"-"))
    }

    fn note(&mut self, option: &str, value: String) {
        let letters = option.strip_prefix('-').unwrap_or_default();
        let is_cluster = letters.chars().all(|letter| "rqv".contains(letter));
        if option == "--release" || is_cluster && letters.contains('r') {
            self.profile = "release".to_owned();
        }
        self.is_quiet |= option == "--quiet" || is_cluster && letters.contains('q');
        match option {
            "--debug" => self.profile = "dev".to_owned(),
            "--profile" => self.profile = value,
            "--target" => self.names_target = true,
            "--target-dir" => self.target_folder = Some(value),
            "--manifest-path" => self.manifest = Some(value),
            "--path" => self.manifest = Some(format!("{value}/Cargo.toml")),
            "--config" => self.settings.push(value),
            _ => {}
        }
    }

    /// Whether the project is on this machine, and not one that cargo is to fetch.
    pub fn has_workspace(&self) -> bool {
        self.command != "install" || self.manifest.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> CommandLine {
        CommandLine::parse(line.split(' ').map(OsString::from).collect()).unwrap().unwrap()
    }

    #[test]
    fn the_programs_own_arguments_mean_nothing_to_cargo() {
        let line =
            parse("clave r -qr --target-dir=out --bin --target input --target x --profile y");
        assert_eq!((line.command, &*line.profile), ("run", "release"));
        assert_eq!(line.target_folder.as_deref(), Some("out"));
        assert!(line.is_quiet && !line.names_target);
        assert_eq!(
            line.arguments.join(" ".as_ref()),
            "-qr --bin --target input --target x --profile y"
        );
        assert!(parse("test name --target x -- --release").names_target);
        assert_eq!(parse("test name -- --release").profile, "test");
    }

    #[test]
    fn watching_builds_by_default() {
        let line = parse("watch --release");
        assert_eq!((line.watches, line.command, &*line.profile), (true, "build", "release"));
    }
}
