//! What a `clang -cc1` command asks of the optimizer and the code generator.

use clave_db::Level;
use clave_native::{CodeOptions, Relocation, SplitDwarf};

use super::{Declined, flags};

/// The flags that stop the front end before LLVM's passes. The last action on a line wins.
pub const STOP_EARLY: [&str; 2] = ["-emit-llvm-bc", "-disable-llvm-passes"];

/// A command that compiles one source to one object.
pub struct Compilation {
    pub source: String,
    pub output: String,
    pub level: Level,
    pub skipped_passes: Vec<String>,
    pub code: CodeOptions,
    /// Whether the object is to be bitcode.
    pub is_lto: bool,
}

impl Compilation {
    /// Reads the arguments of `-cc1`. It declines unless every one of them can be honoured.
    pub fn parse(arguments: &[String]) -> Result<Self, Declined> {
        let mut compilation = Self {
            source: String::new(),
            output: String::new(),
            level: Level::O0,
            skipped_passes: flags::FOR_PASSES.map(|(_, pass)| pass.to_owned()).into(),
            code: CodeOptions::new(Level::O0),
            is_lto: arguments.iter().any(|word| word.starts_with("-flto=")),
        };
        let action = if compilation.is_lto { "-emit-llvm-bc" } else { "-emit-obj" };
        if !arguments.iter().any(|word| word == action) {
            return Err(Declined("it does not compile to an object".to_owned()));
        }
        let mut words = arguments.iter().map(String::as_str).filter(|&word| word != action);
        while let Some(word) = words.next() {
            if !compilation.apply(word, &mut || words.next().unwrap_or_default()) {
                return Err(Declined(format!("clave cannot honour `{word}`")));
            }
        }
        if compilation.level == Level::O0 {
            return Err(Declined("there is nothing to optimize".to_owned()));
        }
        compilation.code.level = CodeOptions::new(compilation.level).level;
        compilation.level = level_for(compilation.level);
        Ok(compilation)
    }

    /// Takes in one flag, and says whether it can be honoured.
    fn apply<'a>(&mut self, word: &str, value: &mut dyn FnMut() -> &'a str) -> bool {
        let code = &mut self.code;
        match word.split_once('=').unwrap_or((word, "")) {
            ("-o", "") => self.output = value().to_owned(),
            ("-x", "") => return flags::LANGUAGES.contains(&value()),
            ("-flto", _) | ("-debugger-tuning", "gdb") => {}
            ("-mrelocation-model", "") => match value() {
                "pic" => code.relocation = Relocation::Independent,
                "static" => code.relocation = Relocation::Static,
                _ => return false,
            },
            ("-mcmodel", model) => code.code_model = Some(model.to_owned()),
            ("-target-cpu", "") => code.cpu = Some(value().to_owned()),
            ("-target-feature", "") => code.features.push(value().to_owned()),
            ("-target-abi", "") => code.flags.push(format!("-target-abi={}", value())),
            ("-mfloat-abi", "") => match value() {
                abi @ ("soft" | "hard") => code.flags.push(format!("-float-abi={abi}")),
                _ => return false,
            },
            ("-ffunction-sections", "") => code.function_sections = true,
            ("-fdata-sections", "") => code.data_sections = true,
            ("-faddrsig", "") => code.address_significance = true,
            ("-debug-info-kind", _) => code.call_sites = true,
            ("-split-dwarf-file", "") => split_dwarf(code).name = value().to_owned(),
            ("-split-dwarf-output", "") => split_dwarf(code).path = value().into(),
            // Only LLVM's passes can say which pragmas they have failed at.
            _ if word.starts_with("-W") && word.contains("pass-failed") => return false,
            _ => return self.apply_by_table(word, value),
        }
        true
    }

    fn apply_by_table<'a>(&mut self, word: &str, value: &mut dyn FnMut() -> &'a str) -> bool {
        let for_llc =
            |&(ours, theirs): &(&str, &str)| Some(theirs.to_owned() + word.strip_prefix(ours)?);
        if let Some(name) = word.strip_prefix("-O") {
            let Ok(level) = crate::level::parse(if name == "fast" { "3" } else { name }) else {
                return false;
            };
            self.level = level;
        } else if let Some((_, pass)) = flags::FOR_PASSES.iter().find(|row| row.0 == word) {
            self.skipped_passes.retain(|skipped| skipped != pass);
        } else if let Some(flag) = flags::FOR_LLC.iter().find_map(for_llc) {
            self.code.flags.push(flag);
        } else if flags::WITH_VALUE.contains(&word) {
            value();
        } else if !word.starts_with('-') && self.source.is_empty() {
            self.source = word.to_owned();
        } else {
            return flags::SWITCHES.contains(&word)
                || flags::JOINED.iter().any(|start| word.starts_with(start));
        }
        true
    }
}

/// clave's level for clang's. clang inlines at `-O1`, which clave does from `-O2`.
pub fn level_for(level: Level) -> Level {
    if level == Level::O1 { Level::O2 } else { level }
}

fn split_dwarf(code: &mut CodeOptions) -> &mut SplitDwarf {
    code.split_dwarf
        .get_or_insert_with(|| SplitDwarf { name: String::new(), path: Default::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(flags: &str) -> Result<Compilation, String> {
        let line = format!("-cc1 -triple x86_64-linux -emit-obj {flags} -o a.o -x c a.c");
        Compilation::parse(&line.split(' ').map(String::from).collect::<Vec<_>>())
            .map_err(|declined| declined.0)
    }

    #[test]
    fn what_the_code_generator_needs_is_passed_on() {
        let flags =
            "-O2 -D -fodd -mrelocation-model static -fdata-sections -femulated-tls -vectorize-slp";
        let compilation = parse(flags).unwrap();
        assert_eq!((&*compilation.source, &*compilation.output), ("a.c", "a.o"));
        assert_eq!(compilation.skipped_passes, ["loop-vectorize"]);
        assert_eq!(compilation.code.flags, ["-emulated-tls"]);
        assert!(
            compilation.code.data_sections && compilation.code.relocation == Relocation::Static
        );
    }

    #[test]
    fn the_first_level_inlines_and_does_not_vectorize() {
        let compilation = parse("-O1").unwrap();
        assert_eq!((compilation.level, compilation.code.level), (Level::O2, 1));
        assert_eq!(compilation.skipped_passes, ["loop-vectorize", "slp-vectorizer"]);
    }

    #[test]
    fn no_flag_is_dropped() {
        for flag in [
            "-fpass-plugin=p.so",
            "-coverage-notes-file=a",
            "-mllvm",
            "-fsanitize=address",
            "-Og",
            "-Werror=pass-failed",
            "-fnew",
        ] {
            assert_eq!(
                parse(&format!("-O2 {flag}")).err().unwrap(),
                format!("clave cannot honour `{flag}`")
            );
        }
    }
}
