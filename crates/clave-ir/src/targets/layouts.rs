//! The data layout that LLVM 22 derives from a triple. Where in doubt, there is none.

use target_lexicon::{
    Aarch64Architecture as Aarch64, ArmArchitecture, Endianness, Environment,
    Mips32Architecture as Mips32, Mips64Architecture as Mips64, Riscv32Architecture as Riscv32,
    Riscv64Architecture as Riscv64,
};

use super::{Architecture, ObjectFormat, OperatingSystem, Platform};

/// The address spaces of Microsoft's `__ptr32` and `__ptr64`.
const MIXED_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";
/// OpenCL's vectors.
const GPU_VECTORS: &str =
    "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

/// The layout of `triple`, whose components are `platform`.
pub(super) fn implied(triple: &str, platform: Platform) -> Option<String> {
    // Some of LLVM's tools take Cygwin and MinGW for Windows, and some do not.
    if !platform.is_understood || platform.system == OperatingSystem::Cygwin {
        return None;
    }
    let name = triple.split('-').next()?;
    let layout = of_platform(name, platform)?;
    // `opt` reads components by position, and so misses those that `clang` would move into place.
    if platform.omits_vendor && of_platform(name, Platform::parse(name))? != layout {
        return None;
    }
    Some(layout)
}

fn of_platform(name: &str, platform: Platform) -> Option<String> {
    match platform.architecture {
        Architecture::X86_64 | Architecture::X86_64h => x86_64(platform),
        Architecture::X86_32(_) => x86_32(platform),
        Architecture::Aarch64(variant) => aarch64(variant, platform),
        Architecture::Arm(variant) => arm(variant, platform),
        Architecture::Wasm32 => Some(web_assembly(32, platform)),
        Architecture::Wasm64 => Some(web_assembly(64, platform)),
        _ if platform.format != ObjectFormat::Elf => None,
        Architecture::Powerpc64 | Architecture::Powerpc64le => powerpc64(platform),
        Architecture::AmdGcn => Some(format!(
            "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
             p8:128:128:128:48-p9:192:256:256:32-i64:64-{GPU_VECTORS}-v2048:2048-n32:64-S32-A5-G1-\
             ni:7:8:9"
        )),
        Architecture::Unknown if name.starts_with("spir") => spir(name, platform),
        architecture => uniform(name, architecture).map(str::to_owned),
    }
}

/// The architectures that have one layout on every system with ELF objects.
fn uniform(name: &str, architecture: Architecture) -> Option<&'static str> {
    use Architecture as A;
    Some(match (architecture, name) {
        (A::Riscv32(Riscv32::Riscv32), _) | (_, "loongarch32") => "e-m:e-p:32:32-i64:64-n32-S128",
        (A::Riscv64(Riscv64::Riscv64) | A::LoongArch64 | A::Bpfel, _) => {
            "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
        }
        (A::Bpfeb, _) => "E-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
        (A::Powerpc, _) => "E-m:e-p:32:32-Fn32-i64:64-n32",
        (A::S390x, _) => "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
        (A::Mips32(Mips32::Mips), _) => "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64",
        (A::Mips32(Mips32::Mipsel), _) => "e-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64",
        (A::Mips64(Mips64::Mips64), _) => "E-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
        (A::Mips64(Mips64::Mips64el), _) => "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
        (A::Sparc, _) => "E-m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64",
        (A::Sparc64 | A::Sparcv9, _) => "E-m:e-i64:64-i128:128-n32:64-S128",
        (A::Avr, _) => "e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8",
        (A::Msp430, _) => "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16",
        (A::M68k, _) => "E-m:e-p:32:16:32-i8:8:8-i16:16:16-i32:16:32-n8:16:32-a:0:16-S16",
        (A::XTensa, _) => "e-m:e-p:32:32-i8:8:32-i16:16:32-i64:64-n32",
        (A::Nvptx64, _) => "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
        (_, "nvptx") => {
            "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
        }
        _ => return None,
    })
}

/// The component that says how symbols are spelled in objects.
fn mangling(platform: Platform) -> Option<&'static str> {
    let is_windows = matches!(platform.system, OperatingSystem::Windows | OperatingSystem::Uefi);
    match platform.format {
        ObjectFormat::Elf => Some("m:e"),
        ObjectFormat::Macho => Some("m:o"),
        ObjectFormat::Coff if is_windows => Some("m:w"),
        _ => None,
    }
}

fn x86_64(platform: Platform) -> Option<String> {
    let mangling = mangling(platform)?;
    let pointer = if platform.environment == Environment::Gnux32 { "-p:32:32" } else { "" };
    Some(format!("e-{mangling}{pointer}-{MIXED_POINTERS}-i64:64-i128:128-f80:128-n8:16:32:64-S128"))
}

fn x86_32(platform: Platform) -> Option<String> {
    let mangling = match mangling(platform)? {
        "m:w" => "m:x",
        other => other,
    };
    let scalars = match (platform.system, platform.environment) {
        (OperatingSystem::Windows, Environment::Msvc | Environment::Unknown) => {
            "i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32"
        }
        (OperatingSystem::Windows, Environment::Gnu) => {
            "i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32"
        }
        (OperatingSystem::Windows, _) => return None,
        (system, _) if system.is_like_darwin() => "i128:128-f64:32:64-f80:128-n8:16:32-S128",
        _ => "i128:128-f64:32:64-f80:32-n8:16:32-S128",
    };
    Some(format!("e-{mangling}-p:32:32-{MIXED_POINTERS}-{scalars}"))
}

fn aarch64(variant: Aarch64, platform: Platform) -> Option<String> {
    const SMALL: &str = "i8:8:32-i16:16:32";
    let is_ilp32 = platform.environment == Environment::GnuIlp32;
    let start = match (variant, mangling(platform)?) {
        (Aarch64::Aarch64, "m:o") => format!("e-m:o-{MIXED_POINTERS}"),
        (Aarch64::Arm64_32, "m:o") => format!("e-m:o-p:32:32-{MIXED_POINTERS}"),
        (Aarch64::Aarch64, "m:w") => format!("e-m:w-{MIXED_POINTERS}-p:64:64-i32:32"),
        (Aarch64::Aarch64, "m:e") if is_ilp32 => format!("e-m:e-p:32:32-{MIXED_POINTERS}-{SMALL}"),
        (Aarch64::Aarch64, "m:e") => format!("e-m:e-{MIXED_POINTERS}-{SMALL}"),
        (Aarch64::Aarch64be, "m:e") if !is_ilp32 => format!("E-m:e-{MIXED_POINTERS}-{SMALL}"),
        _ => return None,
    };
    Some(format!("{start}-i64:64-i128:128-n32:64-S128-Fn32"))
}

/// Only the current procedure call standard is known. Apple's and NetBSD's defaults are others.
fn arm(variant: ArmArchitecture, platform: Platform) -> Option<String> {
    if platform.format == ObjectFormat::Macho || platform.system == OperatingSystem::Netbsd {
        return None;
    }
    let order = if variant.endianness() == Endianness::Big { "E" } else { "e" };
    let mangling = mangling(platform)?;
    Some(format!("{order}-{mangling}-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"))
}

fn web_assembly(width: u32, platform: Platform) -> String {
    let quad = if platform.system == OperatingSystem::Emscripten { "-f128:64" } else { "" };
    format!("e-m:e-p:{width}:{width}-p10:8:8-p20:8:8-i64:64-i128:128{quad}-n32:64-S128-ni:1:10:20")
}

fn powerpc64(platform: Platform) -> Option<String> {
    let start = match (platform.architecture, platform.environment) {
        _ if platform.system != OperatingSystem::Linux => return None,
        (Architecture::Powerpc64le, _) => "e-m:e-Fn32",
        (_, Environment::Musl) => "E-m:e-Fn32",
        (_, Environment::Gnu | Environment::Unknown) => "E-m:e-Fi64",
        _ => return None,
    };
    Some(format!("{start}-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"))
}

fn spir(name: &str, platform: Platform) -> Option<String> {
    let (pointer, globals) = match name {
        _ if platform.system == OperatingSystem::AmdHsa => return None,
        "spirv" => ("", "G10"),
        "spirv32" => ("-p:32:32", "G1"),
        "spirv64" | "spir64" => ("", "G1"),
        _ => return None,
    };
    Some(format!("e{pointer}-i64:64-{GPU_VECTORS}-n8:16:32:64-{globals}"))
}
