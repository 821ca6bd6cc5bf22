//! The processors that code is made for, and Cranelift's settings for them.

use std::sync::{Mutex, PoisonError};

use clave_ir::{
    Architecture, Attr, Attributes, DataLayout, ObjectFormat, OperatingSystem, Target, name,
};
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};

/// An instruction set, with the calling convention that Linux has on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Machine {
    /// x86-64, from level 2 (SSE 4.2) on.
    X86_64,
    /// 64-bit Arm.
    Aarch64,
}

impl Machine {
    /// The machine of `target`, if there is a code generator for it.
    pub fn of(target: Target) -> Option<Self> {
        let system = target.operating_system();
        let is_linux = matches!(system, OperatingSystem::Linux | OperatingSystem::Unknown);
        if !is_linux || target.object_format() != ObjectFormat::Elf || !fits(target.layout()?) {
            return None;
        }
        match target.architecture() {
            Architecture::X86_64 => Some(Self::X86_64),
            Architecture::Aarch64(_) => Some(Self::Aarch64),
            _ => None,
        }
    }
}

/// Whether addresses and bytes are as both machines have them.
pub(crate) fn fits(layout: DataLayout) -> bool {
    layout.pointer_width(0) == 64 && layout.index_width(0) == 64 && !layout.is_big_endian()
}

/// An optional part of an instruction set.
struct Extension {
    machine: Machine,
    /// Its name in LLVM's `target-features`.
    llvm: &'static str,
    /// Cranelift's setting.
    setting: &'static str,
    /// Whether this process may use it.
    is_present: fn() -> bool,
}

macro_rules! extensions {
    ($($machine:ident $architecture:literal $detect:ident: $($llvm:tt $setting:literal),*;)*) => {
        &[$($(Extension {
            machine: Machine::$machine,
            llvm: $llvm,
            setting: $setting,
            is_present: || {
                #[cfg(target_arch = $architecture)]
                return extensions!(@detect $detect $llvm);
                #[cfg(not(target_arch = $architecture))]
                false
            },
        },)*)*]
    };
    (@detect $detect:ident "bmi") => { std::arch::$detect!("bmi1") };
    (@detect $detect:ident "cx16") => { std::arch::$detect!("cmpxchg16b") };
    (@detect $detect:ident $llvm:tt) => { std::arch::$detect!($llvm) };
}

const EXTENSIONS: &[Extension] = extensions! {
    X86_64 "x86_64" is_x86_feature_detected:
        "avx" "has_avx", "avx2" "has_avx2", "fma" "has_fma", "bmi" "has_bmi1", "bmi2" "has_bmi2",
        "lzcnt" "has_lzcnt";
    Aarch64 "aarch64" is_aarch64_feature_detected: "lse" "has_lse";
};

/// What every x86-64 processor of level 2 has.
const X86_BASELINE: [&str; 6] =
    ["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt", "has_cmpxchg16b"];

const SETTINGS: [(&str, &str); 9] = [
    // After clave's passes, Cranelift's optimizer costs a fifth of the time and gains nothing. Volatile
    // accesses, `setjmp` and moving frames also rely on it being off.
    ("opt_level", "none"),
    ("is_pic", "true"),
    ("use_colocated_libcalls", "true"),
    ("tls_model", "elf_gd"),
    ("preserve_frame_pointers", "true"),
    ("enable_llvm_abi_extensions", "true"),
    ("enable_probestack", "true"),
    ("probestack_strategy", "inline"),
    ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
];

/// All that picks one of Cranelift's code generators.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Processor {
    pub machine: Machine,
    /// A bit for each row of [`EXTENSIONS`] that may be used.
    extensions: u32,
}

impl Processor {
    /// The processor that a function with these attributes may count on. Code that `runs_here` may
    /// use all that this one has.
    pub fn new(machine: Machine, function: Attributes, runs_here: bool) -> Self {
        let mut extensions = 0;
        for (index, extension) in EXTENSIONS.iter().enumerate() {
            let is_available = if runs_here {
                (extension.is_present)()
            } else {
                has_feature(function, extension.llvm)
            };
            if extension.machine == machine && is_available {
                extensions |= 1 << index;
            }
        }
        Self { machine, extensions }
    }

    /// The code generator, which is made once.
    pub fn isa(self) -> OwnedTargetIsa {
        static KNOWN: Mutex<Vec<(Processor, OwnedTargetIsa)>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, isa)) = known.iter().find(|(processor, _)| *processor == self) {
            return isa.clone();
        }
        let isa = self.build().expect("Cranelift knows these machines and settings");
        known.push((self, isa.clone()));
        isa
    }

    fn build(self) -> Option<OwnedTargetIsa> {
        let mut shared = settings::builder();
        for (name, value) in SETTINGS {
            shared.set(name, value).ok()?;
        }

        let (triple, baseline) = match self.machine {
            Machine::X86_64 => ("x86_64-unknown-linux-gnu", &X86_BASELINE[..]),
            Machine::Aarch64 => ("aarch64-unknown-linux-gnu", &[][..]),
        };
        let mut builder = isa::lookup_by_name(triple).ok()?;
        for setting in baseline {
            builder.enable(setting).ok()?;
        }
        for (index, extension) in EXTENSIONS.iter().enumerate() {
            if self.extensions & 1 << index != 0 {
                builder.enable(extension.setting).ok()?;
            }
        }
        builder.finish(settings::Flags::new(shared)).ok()
    }
}

/// Whether the last mention of `feature` in a function's `target-features` turns it on.
pub(crate) fn has_feature(function: Attributes, feature: &str) -> bool {
    let Some(list) = function.get(name!("\"target-features")).and_then(Attr::as_name) else {
        return false;
    };
    let mut entries = list.bytes().rsplit(|&byte| byte == b',');
    let last = entries.find(|entry| entry.get(1..) == Some(feature.as_bytes()));
    last.is_some_and(|entry| entry[0] == b'+')
}
