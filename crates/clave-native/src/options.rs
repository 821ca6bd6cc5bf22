//! What decides a unit's machine code, besides its IR and the code generator.

use std::path::PathBuf;

use clave_db::Level;
use serde::{Deserialize, Serialize};

/// The settings of code generation. All of them are in the key of a cached unit.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct CodeOptions {
    /// Which code generator is asked first.
    pub generator: CodeGenerator,
    /// How hard the code generator works, from 0 to 3.
    pub level: u8,
    /// What it writes.
    pub form: Form,
    /// Where the code may be loaded.
    pub relocation: Relocation,
    /// The code model, such as `large`. By default it is the module's.
    pub code_model: Option<String>,
    /// The processor, for the functions that name none.
    pub cpu: Option<String>,
    /// The processor's features, such as `+avx2`, for the functions that name none.
    pub features: Vec<String>,
    /// Whether each function gets a section of its own.
    pub function_sections: bool,
    /// Whether each variable gets a section of its own.
    pub data_sections: bool,
    /// Whether objects list the symbols whose addresses matter, for the linker's `--icf=safe`.
    pub address_significance: bool,
    /// Whether debug information describes the arguments at calls.
    pub call_sites: bool,
    /// Where most of the debug information goes, if not into the object.
    pub split_dwarf: Option<SplitDwarf>,
    /// More of `llc`'s flags. They must be valid: LLVM's library ignores the others.
    pub flags: Vec<String>,
}

/// What makes machine code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum CodeGenerator {
    /// An LLVM that is installed.
    Llvm,
    /// The built-in one. LLVM gets the functions that it refuses.
    Cranelift,
}

impl std::str::FromStr for CodeGenerator {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "llvm" => Ok(Self::Llvm),
            "cranelift" => Ok(Self::Cranelift),
            _ => Err("the back ends are `llvm` and `cranelift`"),
        }
    }
}

/// What a code generator writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Form {
    /// An object file.
    Object,
    /// Assembly text.
    Assembly,
}

/// Where code may be loaded.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Relocation {
    /// Anywhere.
    Independent,
    /// At the address that the linker gives it.
    Static,
}

/// A `.dwo` file.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct SplitDwarf {
    /// What the object calls it.
    pub name: String,
    /// Where it is written.
    pub path: PathBuf,
}

impl CodeOptions {
    /// Position-independent objects, made with the effort that suits `level`.
    pub fn new(level: Level) -> Self {
        Self {
            generator: CodeGenerator::Llvm,
            level: match level {
                Level::O0 => 0,
                Level::O1 => 1,
                Level::O2 | Level::Os | Level::Oz => 2,
                Level::O3 => 3,
            },
            form: Form::Object,
            relocation: Relocation::Independent,
            code_model: None,
            cpu: None,
            features: Vec::new(),
            function_sections: false,
            data_sections: false,
            address_significance: false,
            call_sites: false,
            split_dwarf: None,
            flags: Vec::new(),
        }
    }

    /// The flags that `llc` shares with LLVM's library: all but the level, the form and the `.dwo`.
    pub(crate) fn llvm_flags(&self) -> Vec<String> {
        let mut flags = vec![format!("-relocation-model={}", self.relocation.name())];
        flags.extend(self.code_model.iter().map(|model| format!("-code-model={model}")));
        flags.extend(self.cpu.iter().map(|cpu| format!("-mcpu={cpu}")));
        flags.extend(self.features.iter().map(|feature| format!("-mattr={feature}")));
        flags.extend(switches([
            (self.function_sections, "-function-sections"),
            (self.data_sections, "-data-sections"),
            (self.address_significance, "-addrsig"),
            (self.call_sites, "-emit-call-site-info"),
        ]));
        flags.extend_from_slice(&self.flags);
        flags
    }

    /// The same settings for `clang -cc1`, but for the further [`flags`](Self::flags).
    pub(crate) fn clang_flags(&self) -> Vec<String> {
        let mut flags = vec![format!("-O{}", self.level)];
        let mut pair = |flag: &str, value: &str| flags.extend([flag.to_owned(), value.to_owned()]);
        pair("-mrelocation-model", self.relocation.name());
        if let Some(cpu) = &self.cpu {
            pair("-target-cpu", cpu);
        }
        for feature in &self.features {
            pair("-target-feature", feature);
        }
        if let Some(SplitDwarf { name, path }) = &self.split_dwarf {
            pair("-split-dwarf-file", name);
            pair("-split-dwarf-output", &path.to_string_lossy());
        }
        flags.extend(self.code_model.iter().map(|model| format!("-mcmodel={model}")));
        flags.extend(switches([
            (self.form == Form::Object, "-emit-obj"),
            (self.form == Form::Assembly, "-S"),
            (self.function_sections, "-ffunction-sections"),
            (self.data_sections, "-fdata-sections"),
            (self.address_significance, "-faddrsig"),
            (self.call_sites, "-debug-info-kind=constructor"),
        ]));
        flags
    }
}

impl Relocation {
    fn name(self) -> &'static str {
        match self {
            Self::Independent => "pic",
            Self::Static => "static",
        }
    }
}

/// The flags that are on.
fn switches<const N: usize>(table: [(bool, &str); N]) -> impl Iterator<Item = String> {
    table.into_iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| flag.to_owned())
}
