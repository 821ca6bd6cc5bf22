//! The machine that a module is for.

mod layouts;

use std::fmt;
use std::sync::LazyLock;

use target_lexicon::Environment;
pub use target_lexicon::{Architecture, BinaryFormat as ObjectFormat, OperatingSystem};

use crate::intern::Store;
use crate::{DataLayout, Diagnostic};

static TARGETS: Store<Description> = Store::new();

/// LLVM's other words for what `target-lexicon` knows.
const SYNONYMS: [(&str, &str); 11] = [
    ("amd64", "x86_64"),
    ("i486", "i386"),
    ("arm64e", "arm64"),
    ("ppc", "powerpc"),
    ("ppc64", "powerpc64"),
    ("ppc64le", "powerpc64le"),
    ("systemz", "s390x"),
    ("macos", "macosx"),
    ("win32", "windows"),
    ("simulator", "sim"),
    ("mingw32", "cygwin"),
];

/// A target triple, and what follows from it. Two targets are equal if they are spelled the same.
///
/// ```
/// use clave_ir::{Architecture, Target};
///
/// let target = Target::parse("wasm32-unknown-unknown");
/// assert_eq!(target.architecture(), Architecture::Wasm32);
/// assert_eq!(target.layout().unwrap().pointer_width(0), 32);
/// assert_eq!(Target::parse("abacus-unknown-none").layout(), None);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target(u32);

struct Description {
    triple: String,
    platform: Platform,
    layout: Option<(String, DataLayout)>,
}

/// The components of a triple. One that is absent or not recognized is `Unknown`.
#[derive(Clone, Copy)]
struct Platform {
    architecture: Architecture,
    system: OperatingSystem,
    environment: Environment,
    format: ObjectFormat,
    /// Whether the system stands where LLVM expects the vendor, as in `x86_64-linux`.
    omits_vendor: bool,
    /// Whether all that follows the vendor is recognized.
    is_understood: bool,
}

impl Target {
    /// The target that `triple` names. As in LLVM, any text is a triple.
    pub fn parse(triple: &str) -> Self {
        let describe = || {
            let platform = Platform::parse(triple);
            let layout = layouts::implied(triple, platform).map(|text| {
                let layout = DataLayout::parse(&text).expect("implied layouts are well formed");
                (text, layout)
            });
            Description { triple: triple.to_owned(), platform, layout }
        };
        Self(TARGETS.intern(triple, |stored| stored.triple == triple, describe))
    }

    /// The machine that this program runs on.
    pub fn host() -> Self {
        static HOST: LazyLock<Target> =
            LazyLock::new(|| Target::parse(&target_lexicon::HOST.to_string()));
        *HOST
    }

    fn description(self) -> &'static Description {
        TARGETS.get(self.0)
    }

    /// The triple, as it was spelled. Unlike the handle, it is the same in every run.
    pub fn triple(self) -> &'static str {
        &self.description().triple
    }

    /// The instruction set, or `Unknown`.
    pub fn architecture(self) -> Architecture {
        self.description().platform.architecture
    }

    /// The operating system, or `Unknown`.
    pub fn operating_system(self) -> OperatingSystem {
        self.description().platform.system
    }

    /// The format of object files. As in LLVM, it is ELF where nothing suggests another.
    pub fn object_format(self) -> ObjectFormat {
        self.description().platform.format
    }

    /// Whether programs for this target run on this machine, as far as the triple tells.
    pub fn is_host(self) -> bool {
        let host = Self::host();
        let system = self.operating_system();
        let is_same_system = system == host.operating_system()
            || system == OperatingSystem::Unknown
            || (system.is_like_darwin() && host.operating_system().is_like_darwin());
        self.architecture() == host.architecture() && is_same_system
    }

    /// The layout that LLVM gives a module that has this triple and states none, if it is known.
    pub fn layout(self) -> Option<DataLayout> {
        Some(self.description().layout.as_ref()?.1)
    }

    /// LLVM's own text for [`Target::layout`].
    pub fn layout_text(self) -> Option<&'static str> {
        Some(&self.description().layout.as_ref()?.0)
    }

    /// The error for a module that states no layout, when [`Target::layout`] knows none either.
    pub fn unknown_layout(self) -> Diagnostic {
        let message = format!("the data layout of the target `{self}` is not known");
        Diagnostic::error("clave::layout", message).help(
            "spell the triple in full, as in `x86_64-unknown-linux-gnu`, or state the layout that \
             `clang --target=TRIPLE -S -emit-llvm` prints: as `target datalayout` in LLVM IR, or \
             as the module's `llvm.data_layout` in MLIR",
        )
    }
}

impl Platform {
    fn parse(triple: &str) -> Self {
        let mut words = triple.split('-').map(usual_word).peekable();
        let architecture = words.next().and_then(|word| word.parse().ok());
        let architecture = architecture.unwrap_or(Architecture::Unknown);

        let second = words.peek().and_then(|word| recognize::<OperatingSystem>(word));
        let is_vendor =
            matches!(second, None | Some(OperatingSystem::Unknown | OperatingSystem::None_));
        if is_vendor {
            words.next();
        }

        let mut platform = Self {
            architecture,
            system: OperatingSystem::Unknown,
            environment: Environment::Unknown,
            format: ObjectFormat::Unknown,
            omits_vendor: !is_vendor,
            is_understood: true,
        };
        for (position, word) in words.enumerate() {
            if let (0, Some(system)) = (position, recognize(word)) {
                platform.system = system;
            } else if let (0 | 1, Some(environment)) = (position, recognize(word)) {
                platform.environment = environment;
                platform.omits_vendor |= position == 0;
            } else if let Ok(format) = word.parse() {
                platform.format = format;
                platform.omits_vendor |= position == 0;
            } else if !word.is_empty() {
                platform.is_understood = false;
            }
        }
        if platform.format == ObjectFormat::Unknown {
            platform.format = platform.usual_format();
        }
        platform
    }

    fn usual_format(self) -> ObjectFormat {
        use OperatingSystem::{Aix, Cygwin, Uefi, Windows, Zos};
        match (self.architecture, self.system) {
            (Architecture::Wasm32 | Architecture::Wasm64, _) => ObjectFormat::Wasm,
            (_, Windows | Cygwin | Uefi) => ObjectFormat::Coff,
            (_, Aix) => ObjectFormat::Xcoff,
            (_, Zos) => ObjectFormat::Goff,
            (_, system) if system.is_like_darwin() => ObjectFormat::Macho,
            _ => ObjectFormat::Elf,
        }
    }
}

/// The spelling of a component that `target-lexicon` knows.
fn usual_word(word: &str) -> &str {
    for (synonym, usual) in SYNONYMS {
        if word == synonym {
            return usual;
        }
    }
    word
}

/// Reads a system or an environment, which may end in a version: `freebsd14.1`, `android21`.
fn recognize<Component: std::str::FromStr>(word: &str) -> Option<Component> {
    if let Ok(component) = word.parse() {
        return Some(component);
    }
    let stem = word.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    usual_word(stem).parse().ok()
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.triple())
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.triple().fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The suite `targets` of the conformance runner has LLVM confirm each row.
    #[test]
    fn implied_layouts_are_those_of_the_table() {
        for row in include_str!("../../../../testdata/targets/layouts.txt").lines() {
            let (triple, layout) = row.split_once(' ').unwrap();
            let implied = Target::parse(triple).layout_text().unwrap_or("unknown");
            assert_eq!(implied, layout.trim_start(), "{triple}");
        }
    }

    #[test]
    fn a_triple_keeps_its_spelling_and_tells_its_parts() {
        let target = Target::parse("amd64-pc-win32");
        assert_eq!(target.triple(), "amd64-pc-win32");
        assert_eq!(target.architecture(), Architecture::X86_64);
        assert_eq!(target.object_format(), ObjectFormat::Coff);
        assert_eq!(Target::parse("aarch64-linux-gnu").operating_system(), OperatingSystem::Linux);
        assert_eq!(Target::parse("").architecture(), Architecture::Unknown);
        assert!(Target::host().is_host());
        assert!(!Target::parse("wasm32").is_host());
    }
}
