//! What a command line of rustc or rustdoc asks for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clave_db::Level;

use crate::service::{LOOP_VECTORIZER, SLP_VECTORIZER};

/// The options that take effect in the LLVM passes which clave leaves out, or that want what those
/// passes give.
#[rustfmt::skip]
const NEED_LLVM: &[&str] = &[
    // Of `-C`.
    "instrument-coverage", "link-dead-code", "llvm-args", "no-prepopulate-passes", "passes",
    "profile-generate", "profile-use", "remark", "save-temps", "soft-float",
    // Of `-Z`.
    "autodiff", "codegen-backend", "debuginfo-compression", "emit-stack-sizes", "function-sections",
    "instrument-mcount", "instrument-xray", "llvm-plugins", "merge-functions",
    "no-unique-section-names", "profile-sample-use", "sanitizer", "trap-unreachable",
    "use-ctors-section", "virtual-function-elimination",
];

/// The options that each leave out one of clave's passes.
const WITHOUT_PASS: [(&str, &str); 2] =
    [("no-vectorize-loops", LOOP_VECTORIZER), ("no-vectorize-slp", SLP_VECTORIZER)];

/// The options in the order of the command line, each with its value. `-C name=value` counts as the
/// option `name`, and `--name=value` as `--name`.
pub struct RustcFlags(Vec<(String, String)>);

impl RustcFlags {
    pub fn parse(arguments: &[OsString]) -> Self {
        let mut words = Vec::new();
        for argument in arguments {
            let word = argument.to_string_lossy();
            match word.strip_prefix('@').map(std::fs::read_to_string) {
                Some(Ok(file)) => words.extend(file.lines().map(String::from)),
                _ => words.push(word.into_owned()),
            }
        }
        let mut options = Vec::new();
        for (index, word) in words.iter().enumerate() {
            let next = words.get(index + 1).map_or("", String::as_str);
            let joined =
                ["-C", "-Z", "--codegen="].iter().find_map(|start| word.strip_prefix(start));
            let (name, value) = match (&**word, joined) {
                ("-C" | "-Z" | "--codegen", _) => next.split_once('=').unwrap_or((next, "")),
                ("-L", _) => ("-L", next),
                ("-O", _) => ("opt-level", "3"),
                ("-g", _) => ("debuginfo", "2"),
                (_, Some(option)) => option.split_once('=').unwrap_or((option, "")),
                _ if word.starts_with("--") => word.split_once('=').unwrap_or((word, next)),
                _ => continue,
            };
            options.push((name.replace('_', "-"), value.to_owned()));
        }
        Self(options)
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |option| option.0 == name).map(|option| &*option.1)
    }

    /// The last value of an option, which is the one that counts.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.values(name).last()
    }

    fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| !matches!(value, "off" | "no" | "n" | "false"))
    }

    fn lists(&self, name: &str, item: &str) -> bool {
        self.values(name).flat_map(|list| list.split(',')).any(|listed| listed == item)
    }

    /// Whether it is cargo's call to build a crate, and not a question or a build script's probe.
    pub fn builds_a_crate(&self) -> bool {
        self.lists("--emit", "link") && self.lists("--emit", "dep-info")
    }

    /// Whether it is for a machine whose linker clave can stand in for.
    pub fn is_for_linux(&self) -> bool {
        self.get("--target").is_some_and(|triple| triple.contains("-linux-"))
    }

    /// The option for which rustc has to run LLVM's passes itself, if there is one.
    pub fn need_of_llvm(&self) -> Option<&str> {
        let outputs = ["asm", "obj", "llvm-ir", "llvm-bc"];
        if outputs.iter().any(|output| self.lists("--emit", output)) {
            return Some("--emit");
        }
        let has_debug_information = !matches!(self.get("debuginfo"), None | Some("0" | "none"));
        if has_debug_information && self.is_on("split-debuginfo") {
            return Some("split-debuginfo");
        }
        if !matches!(
            self.get("relocation-model"),
            None | Some("default" | "pic" | "pie" | "static")
        ) {
            return Some("relocation-model");
        }
        if self.asks_for_bitcode() {
            return Some("linker-plugin-lto");
        }
        // Some of them matter for what they switch off.
        let is_set = |name: &&str| match *name {
            "instrument-coverage" | "link-dead-code" => self.is_on(name),
            _ => self.get(name).is_some(),
        };
        NEED_LLVM.iter().copied().find(is_set)
    }

    /// Whether it makes a static library for another linker's LTO. cargo itself passes that option
    /// only to libraries for other crates.
    pub fn asks_for_bitcode(&self) -> bool {
        self.makes("staticlib") && self.is_on("linker-plugin-lto")
    }

    pub fn skipped_passes(&self) -> Vec<String> {
        let rows = WITHOUT_PASS.iter().filter(|(option, _)| self.get(option).is_some());
        rows.map(|&(_, pass)| pass.to_owned()).collect()
    }

    /// A folder of the cargo that makes this call. rustdoc's tests write nothing, and only read.
    pub fn build_folder(&self) -> Option<&Path> {
        let dependencies = || self.values("-L").find_map(|path| path.strip_prefix("dependency="));
        self.get("--out-dir").or_else(dependencies).map(Path::new)
    }

    pub fn makes(&self, crate_type: &str) -> bool {
        self.lists("--crate-type", crate_type)
    }

    /// Whether it makes more than a library for other crates.
    pub fn is_final(&self) -> bool {
        self.get("--test").is_some()
            || ["bin", "cdylib", "dylib", "staticlib"].iter().any(|kind| self.makes(kind))
    }

    /// Whether the debug information has variables and types, besides lines.
    pub fn describes_variables(&self) -> bool {
        matches!(self.get("debuginfo"), Some("2" | "full"))
    }

    pub fn asks_for_lto(&self) -> bool {
        self.is_on("lto")
    }

    /// clave's level for rustc's. Its `-O1` inlines nothing, which no Rust program could bear.
    pub fn level(&self) -> Level {
        match self.get("opt-level") {
            Some("1" | "2") => Level::O2,
            Some("3") => Level::O3,
            Some("s") => Level::Os,
            Some("z") => Level::Oz,
            _ => Level::O0,
        }
    }

    /// The output whose name is `prefix`, the crate's name and `suffix`.
    pub fn output(&self, prefix: &str, suffix: &str) -> Option<PathBuf> {
        let name = self.get("--crate-name")?;
        let extra = self.get("extra-filename").unwrap_or_default();
        Some(PathBuf::from(self.get("--out-dir")?).join(format!("{prefix}{name}{extra}{suffix}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> RustcFlags {
        RustcFlags::parse(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn what_only_llvm_would_see_is_honoured_or_left_to_rustc() {
        assert_eq!(parse("-Cno-vectorize-loops").skipped_passes(), ["loop-vectorize"]);
        assert_eq!(parse("-C no-vectorize-slp").skipped_passes(), ["slp-vectorizer"]);
        for (line, option) in [
            ("-g -Csplit-debuginfo=packed", Some("split-debuginfo")),
            ("-Cdebuginfo=1 -Csplit-debuginfo=unpacked", Some("split-debuginfo")),
            ("-g -Csplit-debuginfo=off", None),
            ("-Csplit-debuginfo=packed", None),
            ("-Clink-dead-code", Some("link-dead-code")),
            ("-Clink-dead-code=no", None),
            ("-Crelocation-model=ropi", Some("relocation-model")),
            ("-Crelocation-model=static", None),
            ("-Zfunction-sections=no", Some("function-sections")),
            ("--crate-type staticlib -Clinker-plugin-lto", Some("linker-plugin-lto")),
            ("--crate-type lib -Clinker-plugin-lto", None),
        ] {
            assert_eq!(parse(line).need_of_llvm(), option, "{line}");
        }
    }

    #[test]
    fn each_spelling_is_read_and_the_last_value_counts() {
        let line = "--crate-name a --emit=dep-info,link -C opt-level=1 --codegen opt_level=s -Clto \
                    --crate-type lib --crate-type=cdylib --out-dir d --codegen=extra-filename=-1";
        let flags = parse(line);
        assert!(flags.builds_a_crate() && flags.is_final() && flags.asks_for_lto());
        assert_eq!((flags.level(), flags.need_of_llvm()), (Level::Os, None));
        assert_eq!(flags.output("lib", ".a"), Some("d/liba-1.a".into()));
    }
}
