//! A first look at the driver's command line, which only picks the cheapest way to handle it.
//!
//! A wrong guess costs time and nothing else: both of clave's ways check the commands that clang
//! really makes.

use std::io::Read;
use std::path::Path;

use clave_native::view::expand_response_files;

/// The flags with which clang writes no object.
#[rustfmt::skip]
const NO_OBJECT: [&str; 11] = [
    "-E", "-M", "-MM", "-S", "-fsyntax-only", "-###", "-emit-llvm", "-emit-ast", "--analyze", "--precompile", "-",
];

/// The starts of the flags that need the driver itself to run its commands.
const FOR_THE_DRIVER: [&str; 9] = [
    "-print-",
    "--print-",
    "-dump",
    "-help",
    "--help",
    "-save-temps",
    "--save-temps",
    "-MJ",
    "-cc1",
];

/// The starts of the flags for which the driver is asked first: they take the name of the output or
/// `-flto` into account, or are likely to be left to clang.
#[rustfmt::skip]
const ASK_FIRST: [&str; 17] = [
    "-gsplit-dwarf", "-ftime-trace", "-fstack-usage", "-fsanitize", "-fprofile", "-ftest-coverage", "-fplugin",
    "-fwhole-program-vtables", "-fvirtual-function-elimination", "-ffat-lto-objects", "-funified-lto",
    "-fsplit-lto-unit", "-fno-integrated-as", "-fmodule", "-Wp,-M", "-o", "--",
];

/// The starts of the flags that begin like those, and are harmless.
const USUAL: [&str; 6] =
    ["--target=", "--sysroot", "--std=", "--param", "--gcc-", "--system-header-prefix"];

/// The flags whose value is the next word, and may look like a source.
#[rustfmt::skip]
const WITH_VALUE: [&str; 16] = [
    "-D", "-I", "-L", "-MF", "-MQ", "-MT", "-U", "-Xclang", "-Xlinker", "-idirafter", "-imacros", "-include",
    "-iquote", "-isystem", "-o", "-x",
];

const SOURCE_EXTENSIONS: [&str; 9] = ["c", "cc", "cp", "cpp", "cxx", "c++", "C", "i", "ii"];

pub struct CommandLine {
    pub route: Route,
    pub is_verbose: bool,
}

pub enum Route {
    /// For this reason.
    Clang(String),
    Version,
    Single(Single),
    /// Ask the driver for its commands, and run those.
    Rehearsed {
        links: bool,
    },
}

/// One source that is compiled to one object.
pub struct Single {
    pub source: String,
    pub output: String,
    pub is_lto: bool,
    /// What makes the dependency file the same, although clang gets another output.
    pub dependency_flags: Vec<String>,
}

/// What the words say.
#[derive(Default)]
struct Seen<'a> {
    sources: Vec<&'a str>,
    other_inputs: Vec<&'a str>,
    output: Option<&'a str>,
    level: Option<&'a str>,
    compiles_only: bool,
    names_language: bool,
    is_lto: bool,
    asks_first: bool,
    writes_dependencies: bool,
    names_dependency_file: bool,
    names_dependency_target: bool,
}

impl CommandLine {
    /// There are no `arguments` if they are not UTF-8.
    pub fn parse(arguments: Option<&[String]>) -> Self {
        let words = expand_response_files(arguments.unwrap_or_default());
        Self { route: route(&words), is_verbose: words.iter().any(|word| word == "-v") }
    }
}

fn route(words: &[String]) -> Route {
    if words == ["--version"] {
        return Route::Version;
    }
    let is_for_clang = |word: &&String| {
        NO_OBJECT.contains(&word.as_str()) || starts_with_any(word, &FOR_THE_DRIVER)
    };
    if let Some(word) = words.iter().find(is_for_clang) {
        return Route::Clang(format!("`{word}` is for clang alone"));
    }
    let seen = Seen::of(words);
    let links = !seen.compiles_only;
    let has_sources = !seen.sources.is_empty() || seen.names_language;
    let optimizes = has_sources && seen.level.is_some_and(|level| level != "0");
    let links_bitcode =
        links && (seen.is_lto || seen.other_inputs.iter().any(|path| is_bitcode(path)));
    if !optimizes && !links_bitcode {
        return Route::Clang("there is nothing to optimize".to_owned());
    }
    match seen.sources[..] {
        [source] if !links && !seen.asks_first && seen.other_inputs.is_empty() => {
            Route::Single(seen.single(source))
        }
        _ => Route::Rehearsed { links },
    }
}

impl<'a> Seen<'a> {
    fn of(words: &'a [String]) -> Self {
        let mut seen = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let value = if WITH_VALUE.contains(&word) { words.next() } else { None };
            seen.add(word, value);
        }
        seen
    }

    fn add(&mut self, word: &'a str, value: Option<&'a str>) {
        match word {
            "-c" => self.compiles_only = true,
            "-o" => self.output = value,
            "-fno-lto" => self.is_lto = false,
            "-MD" | "-MMD" => self.writes_dependencies = true,
            _ if word == "-flto" || word.starts_with("-flto=") => self.is_lto = true,
            _ if word.starts_with("-O") => self.level = Some(&word[2..]),
            _ if word.starts_with("-x") => self.names_language = true,
            _ if word.starts_with("-MF") => self.names_dependency_file = true,
            _ if starts_with_any(word, &["-MT", "-MQ"]) => self.names_dependency_target = true,
            _ if starts_with_any(word, &ASK_FIRST) => {
                self.asks_first |= !starts_with_any(word, &USUAL)
            }
            _ if word.starts_with('-') => {}
            _ if is_source(word) => self.sources.push(word),
            _ => self.other_inputs.push(word),
        }
    }

    fn single(&self, source: &str) -> Single {
        let renamed = |path: &Path, extension| path.with_extension(extension).display().to_string();
        let beside = || renamed(Path::new(source).file_name().unwrap_or_default().as_ref(), "o");
        let output = self.output.map_or_else(beside, String::from);
        let mut dependency_flags = Vec::new();
        if self.writes_dependencies && !self.names_dependency_file {
            dependency_flags.extend(["-MF".to_owned(), renamed(output.as_ref(), "d")]);
        }
        if self.writes_dependencies && !self.names_dependency_target {
            dependency_flags.extend(["-MQ".to_owned(), output.clone()]);
        }
        Single { source: source.to_owned(), output, is_lto: self.is_lto, dependency_flags }
    }
}

fn starts_with_any(word: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| word.starts_with(start))
}

fn is_source(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
}

pub fn is_bitcode(path: &str) -> bool {
    let mut start = [0; 4];
    Path::new(path).is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"BC\xc0\xde"
}
