//! The command line of an ELF linker, as far as it decides what is linked and what stays visible.

use std::ops::Range;

use clave_db::Level;
use clave_ir::Diagnostic;

use super::unsupported;
use crate::{CodeOptions, Relocation};

/// What a flag means for the view.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Meaning {
    File,
    Library,
    Script,
    SearchFolder,
    Sysroot,
    Output,
    WholeArchive(bool),
    StaticOnly(bool),
    Group(bool),
    /// The objects in between are like the members of an archive.
    Lazy(bool),
    PushState,
    PopState,
    /// The symbol is referred to from outside.
    Root,
    Wrap,
    Define,
    ExportAll,
    ExportPattern,
    ExportList,
    VersionScript,
    Shared,
    Independent(bool),
    UseLinker,
    Plugin,
    PluginOption,
    LtoLevel,
    /// Only the linker's own LTO could honour it.
    Unsupported,
    /// It is the real linker's concern.
    Other,
}

use Meaning::*;

/// The flags that have a value, with one dash or two.
#[rustfmt::skip]
const WITH_VALUE: &[(Meaning, &[&str])] = &[
    (Library, &["l", "library"]),
    (Script, &["T", "script", "dT", "default-script"]),
    (SearchFolder, &["L", "library-path"]),
    (Sysroot, &["sysroot"]),
    (Output, &["o", "output"]),
    (Root, &["u", "undefined", "require-defined", "e", "entry", "init", "fini"]),
    (Wrap, &["wrap"]),
    (Define, &["defsym"]),
    (ExportPattern, &["export-dynamic-symbol"]),
    (ExportList, &["dynamic-list", "export-dynamic-symbol-list"]),
    (VersionScript, &["version-script"]),
    (UseLinker, &["fuse-ld"]),
    (Plugin, &["plugin"]),
    (PluginOption, &["plugin-opt"]),
    (Unsupported, &["mllvm", "undefined-glob", "load-pass-plugin", "just-symbols", "remap-inputs", "remap-inputs-file"]),
    (Other, &[
        "m", "z", "h", "soname", "R", "rpath", "rpath-link", "I", "dynamic-linker", "Map", "y",
        "trace-symbol", "b", "format", "oformat", "f", "auxiliary", "F", "filter", "exclude-libs", "out-implib",
        "dependency-file", "retain-symbols-file", "symbol-ordering-file", "call-graph-ordering-file", "reproduce",
        "hash-style", "image-base", "section-start", "Ttext", "Tdata", "Tbss", "Ttext-segment", "sort-section",
    ]),
];

#[rustfmt::skip]
const WITHOUT_VALUE: &[(Meaning, &[&str])] = &[
    (WholeArchive(true), &["whole-archive"]),
    (WholeArchive(false), &["no-whole-archive"]),
    (StaticOnly(true), &["Bstatic", "static", "dn", "non_shared"]),
    (StaticOnly(false), &["Bdynamic", "dy", "call_shared"]),
    (Group(true), &["(", "start-group"]),
    (Group(false), &[")", "end-group"]),
    (Lazy(true), &["start-lib"]),
    (Lazy(false), &["end-lib"]),
    (PushState, &["push-state"]),
    (PopState, &["pop-state"]),
    (ExportAll, &[
        "E", "export-dynamic", "dynamic-list-data", "dynamic-list-cpp-new", "dynamic-list-cpp-typeinfo",
        "gc-keep-exported",
    ]),
    (Shared, &["shared", "Bshareable"]),
    (Independent(true), &["pie", "pic-executable"]),
    (Independent(false), &["no-pie", "no-pic-executable"]),
    (Unsupported, &["r", "i", "relocatable", "Ur", "fat-lto-objects", "save-temps"]),
];

/// The flags whose value follows at once, as in `-lm`. The first that fits decides.
#[rustfmt::skip]
const JOINED: &[(Meaning, &[&str])] = &[
    (LtoLevel, &["--lto-O"]),
    (Other, &["--lto-partitions", "--lto-CGO", "--thinlto-cache", "--thinlto-jobs"]),
    (Unsupported, &["--lto-", "--thinlto-", "--opt-remarks"]),
    (Library, &["-l"]),
    (SearchFolder, &["-L"]),
    (Script, &["-T"]),
    (Root, &["-u", "-e"]),
];

/// The options of LLVM's plugin that only tune its own work, or ask for what is always done.
#[rustfmt::skip]
const IDLE_PLUGIN_OPTIONS: [&str; 8] = [
    "thinlto", "jobs", "cache-dir", "cache-policy", "lto-partitions", "disable-verify", "-function-sections",
    "-data-sections",
];

/// The options of LLVM's plugin that are flags of `llc`.
const CODE_PLUGIN_OPTIONS: [&str; 5] = [
    "-debugger-tune",
    "-emulated-tls",
    "-enable-tlsdesc",
    "-generate-arange-section",
    "-stack-size-section",
];

/// The options of gcc's plugin, which gcc passes to every link.
const GCC_PLUGIN_OPTIONS: [&str; 3] = ["-fresolution", "-pass-through", "-linker-output"];

/// An input, or a flag with its value.
#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub meaning: Meaning,
    pub value: String,
    /// Where it is on the command line.
    pub words: Range<usize>,
}

pub(super) struct Arguments(pub Vec<Argument>);

impl Arguments {
    pub(super) fn parse(words: &[String]) -> Self {
        let mut arguments = Vec::new();
        let mut start = 0;
        while let Some(word) = words.get(start) {
            let (meaning, value, length) = classify(word, words.get(start + 1));
            arguments.push(Argument {
                meaning,
                value: value.to_owned(),
                words: start..start + length,
            });
            start += length;
        }
        Self(arguments)
    }

    pub(super) fn values(&self, meaning: Meaning) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |argument| argument.meaning == meaning)
            .map(|argument| &*argument.value)
    }

    pub(super) fn has(&self, meaning: Meaning) -> bool {
        self.values(meaning).next().is_some()
    }

    /// The symbols to which the linker gives another meaning than their definition.
    pub(super) fn replaced(&self) -> Vec<Vec<u8>> {
        let defined = self.values(Define).filter_map(|value| Some(value.split_once('=')?.0.trim()));
        self.values(Wrap).chain(defined).map(|name| name.as_bytes().to_vec()).collect()
    }

    /// The level and the code that the linker's own LTO would have been asked for.
    pub(super) fn code(&self) -> Result<(Level, CodeOptions), Diagnostic> {
        let mut level = Level::default();
        let mut options = CodeOptions::new(level);
        options.relocation = Relocation::Static;
        for Argument { meaning, value, .. } in &self.0 {
            match meaning {
                Independent(true) => options.relocation = Relocation::Independent,
                Independent(false) => options.relocation = Relocation::Static,
                LtoLevel => level = lto_level(value)?,
                PluginOption if is_for_gcc(value) => {}
                PluginOption => apply_plugin_option(value, &mut level, &mut options)?,
                Unsupported => return Err(unsupported(format!("the linker's `{value}`"))),
                _ => {}
            }
        }
        if self.has(Shared) {
            options.relocation = Relocation::Independent;
        }
        options.level = CodeOptions::new(level).level;
        // The linker drops unused code by the section, and its own LTO makes the same ones.
        options.function_sections = true;
        options.data_sections = true;
        options.address_significance = true;
        options.call_sites = true;
        Ok((level, options))
    }
}

impl Argument {
    /// Whether it is for LLVM's LTO, which the real link does without.
    pub(super) fn is_for_llvm(&self) -> bool {
        match self.meaning {
            Plugin => !self.value.contains("liblto_plugin"),
            PluginOption => !is_for_gcc(&self.value),
            _ => false,
        }
    }
}

/// What `word` means, its value, and how many words that takes.
fn classify<'a>(word: &'a str, next: Option<&'a String>) -> (Meaning, &'a str, usize) {
    let Some(flag) = word.strip_prefix("--").or(word.strip_prefix('-')) else {
        return (File, word, 1);
    };
    let find = |table: &[(Meaning, &[&str])], name: &str| {
        table.iter().find(|(_, names)| names.contains(&name)).map(|row| row.0)
    };
    if let Some(meaning) = find(WITHOUT_VALUE, flag) {
        return (meaning, word, 1);
    }
    if let (Some(meaning), Some(next)) = (find(WITH_VALUE, flag), next) {
        return (meaning, if meaning == Unsupported { word } else { next }, 2);
    }
    if let Some((name, value)) = flag.split_once('=')
        && name.len() > 1
        && let Some(meaning) = find(WITH_VALUE, name)
    {
        return (meaning, if meaning == Unsupported { word } else { value }, 1);
    }
    for &(meaning, starts) in JOINED {
        if let Some(value) = starts.iter().find_map(|start| word.strip_prefix(start)) {
            return (meaning, if meaning == Unsupported { word } else { value }, 1);
        }
    }
    (Other, word, 1)
}

fn is_for_gcc(option: &str) -> bool {
    option.ends_with("lto-wrapper")
        || GCC_PLUGIN_OPTIONS.iter().any(|start| option.starts_with(start))
}

fn apply_plugin_option(
    option: &str,
    level: &mut Level,
    code: &mut CodeOptions,
) -> Result<(), Diagnostic> {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    if let Some(digit) = name.strip_prefix('O') {
        *level = lto_level(digit)?;
    } else if name == "mcpu" {
        code.cpu = Some(value.to_owned());
    } else if CODE_PLUGIN_OPTIONS.contains(&name) {
        code.flags.push(option.to_owned());
    } else if !IDLE_PLUGIN_OPTIONS.contains(&name) {
        return Err(unsupported(format!("the linker's `-plugin-opt={option}`")));
    }
    Ok(())
}

fn lto_level(digit: &str) -> Result<Level, Diagnostic> {
    match digit {
        "0" => Ok(Level::O0),
        "1" => Ok(Level::O1),
        "2" => Ok(Level::O2),
        "3" => Ok(Level::O3),
        _ => Err(unsupported(format!("the level `O{digit}`"))),
    }
}

/// The symbols to which `--wrap` and `--defsym`, among the arguments of a C compiler driver, give
/// another meaning than their definition.
pub fn replaced_symbols(driver_arguments: &[String]) -> Vec<Vec<u8>> {
    let mut words = Vec::new();
    for argument in super::expand_response_files(driver_arguments) {
        match argument.strip_prefix("-Wl,") {
            Some(list) => words.extend(list.split(',').map(String::from)),
            None if argument == "-Xlinker" => {}
            None => words.push(argument),
        }
    }
    Arguments::parse(&super::expand_response_files(&words)).replaced()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_replacement_is_found() {
        let line =
            "-Wl,--wrap=a,-wrap,b -Xlinker --wrap -Xlinker c -lm -Wl,--defsym=d=e+1 -Wl,-z,wrap";
        let words: Vec<_> = line.split(' ').map(String::from).collect();
        assert_eq!(replaced_symbols(&words), [b"a", b"b", b"c", b"d"]);
    }
}
