//! cargo's command line, as far as it says where and for what a build is.

use std::ffi::OsString;
use std::iter::Peekable;

use clave_ir::Diagnostic;

use crate::files::wrong_call;

pub const HELP: &str = "\
Builds a Rust project with clave as its optimizer

Usage: cargo clave [CARGO'S OPTIONS] build|run|test|bench|install|clean [CARGO'S OPTIONS]
       cargo clave watch [build|run|test|bench] [CARGO'S OPTIONS]
       cargo clave --version

`cargo help build` lists the options. The outputs are in target/clave/TRIPLE/PROFILE.
";

const COMMAND_LIST: &str = "the commands are build, run, test, bench, install, clean and watch";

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

/// The options that may also come before the command, besides `-q`, `-v` and `-Z`.
const GLOBAL: [&str; 7] =
    ["--verbose", "--quiet", "--color", "--locked", "--offline", "--frozen", "--config"];

type Words = Peekable<std::vec::IntoIter<OsString>>;

/// What a call asks for.
pub enum Request {
    Help,
    Version,
    Cargo(CommandLine),
}

pub struct CommandLine {
    pub watches: bool,
    pub command: &'static str,
    /// All that stands around the command, but for `--target-dir`.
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
    pub fn parse(arguments: Vec<OsString>) -> Result<Request, Diagnostic> {
        let mut words = arguments.into_iter().peekable();
        // cargo passes the name of the subcommand on.
        words.next_if(|word| word == "clave");
        let mut leading = take_global_options(&mut words);
        let watches = words.next_if(|word| word == "watch").is_some();
        leading.extend(take_global_options(&mut words));
        match words.peek().and_then(|word| word.to_str()) {
            Some("-h" | "--help" | "help") => return Ok(Request::Help),
            Some("-V" | "--version") => return Ok(Request::Version),
            _ => {}
        }
        let name = match words.next_if(|word| !word.as_encoded_bytes().starts_with(b"-")) {
            Some(name) => name,
            None if watches => "build".into(),
            None if leading.is_empty() && words.peek().is_none() => return Ok(Request::Help),
            None => {
                let message = match words.next() {
                    Some(word) => format!("`{}` cannot come before the command", word.display()),
                    None => "the command is missing".to_owned(),
                };
                return Err(wrong_call(message, COMMAND_LIST));
            }
        };
        let Some(&(command, _, profile)) =
            COMMANDS.iter().find(|row| name == row.0 || name == row.1)
        else {
            let message = format!("`cargo clave` has no command `{}`", name.display());
            let error = wrong_call(message, COMMAND_LIST);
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
        let mut words = leading.into_iter().chain(words).peekable();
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
        Ok(Request::Cargo(line))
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

/// Takes the options that cargo allows before its command. They mean the same after it.
fn take_global_options(words: &mut Words) -> Vec<OsString> {
    let mut options = Vec::new();
    while let Some(word) = words.next_if(|word| is_global(&word.to_string_lossy())) {
        let has_value = WITH_VALUE.iter().any(|option| word == *option);
        options.push(word);
        options.extend(words.next_if(|_| has_value));
    }
    options
}

fn is_global(word: &str) -> bool {
    let letters = word.strip_prefix('-').unwrap_or_default();
    let is_cluster = !letters.is_empty() && letters.chars().all(|letter| "qv".contains(letter));
    let option = word.split_once('=').map_or(word, |(option, _)| option);
    is_cluster || letters.starts_with('Z') || GLOBAL.contains(&option)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(line: &str) -> Result<Request, Diagnostic> {
        CommandLine::parse(line.split(' ').map(OsString::from).collect())
    }

    fn parse(line: &str) -> CommandLine {
        let Ok(Request::Cargo(line)) = request(line) else { panic!("`{line}` is no command") };
        line
    }

    #[test]
    fn options_before_the_command_are_passed_on() {
        let line = parse("clave -q --config a=1 --color=never -Z x --locked run -r input");
        assert_eq!((line.command, &*line.profile, line.is_quiet), ("run", "release", true));
        assert_eq!(line.settings, ["a=1"]);
        let arguments = line.arguments.join(" ".as_ref());
        assert_eq!(arguments, "-q --config a=1 --color=never -Z x --locked -r input");
        let line = parse("--offline watch -vv test");
        assert_eq!((line.watches, line.command), (true, "test"));
        assert_eq!(line.arguments, ["--offline", "-vv"]);
    }

    #[test]
    fn only_a_request_for_help_gets_it() {
        for line in ["clave", "clave --help", "-q help", "watch -h"] {
            assert!(matches!(request(line), Ok(Request::Help)), "{line}");
        }
        assert!(matches!(request("clave --version"), Ok(Request::Version)));
        for line in ["--release build", "--nonsense", "-q", "--config", "-v check"] {
            assert_eq!(request(line).err().unwrap().code, "clave::usage", "{line}");
        }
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
