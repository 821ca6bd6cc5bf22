//! The data layout that a target triple implies.

use crate::DataLayout;

const ALIGNED_64: &str = "i64:64-i128:128-n32:64";
const SPIR: &str = "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1";

impl DataLayout {
    /// The layout that LLVM's tools assume for a module that has this triple and states none.
    pub fn of_triple(triple: &str) -> Self {
        Self::parse(&implied_layout(triple).join("-")).unwrap_or_default()
    }
}

fn implied_layout(triple: &str) -> &'static [&'static str] {
    let architecture = triple.split('-').next().unwrap_or_default();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| architecture.starts_with(prefix));
    let is_32_bit_x86 = matches!(architecture, "i386" | "i486" | "i586" | "i686");
    match architecture {
        _ if starts(&["x86_64", "amd64"]) => {
            &["p270:32:32-p271:32:32-i64:64-i128:128-f80:128-n8:16:32:64"]
        }
        _ if is_32_bit_x86 && triple.contains("win") && !triple.contains("darwin") => {
            &["p:32:32-i64:64-i128:128-f80:128-n8:16:32-a:0:32"]
        }
        _ if is_32_bit_x86 && triple.contains("apple") => {
            &["p:32:32-i128:128-f64:32:64-f80:128-n8:16:32"]
        }
        _ if is_32_bit_x86 => &["p:32:32-i128:128-f64:32:64-f80:32-n8:16:32"],
        "aarch64_be" | "powerpc64" | "ppc64" | "mips64" => &["E", ALIGNED_64],
        "aarch64" | "arm64" | "arm64e"
            if triple.contains("apple") || triple.contains("windows") =>
        {
            &[ALIGNED_64]
        }
        "aarch64" | "mips64el" => &["i8:8:32-i16:16:32", ALIGNED_64],
        "arm64" | "riscv64" | "wasm64" | "powerpc64le" | "ppc64le" | "loongarch64" => &[ALIGNED_64],
        _ if starts(&["arm", "thumb"]) => &["p:32:32-i64:64-v128:64:128-a:0:32-n32"],
        "wasm32" => &["p:32:32-p10:8:8-p20:8:8", ALIGNED_64, "ni:1:10:20"],
        "riscv32" => &["p:32:32-i64:64-n32"],
        "powerpc" | "ppc" => &["E-p:32:32-i64:64-n32"],
        "mips" => &["E-p:32:32-i8:8:32-i16:16:32-i64:64-n32"],
        "mipsel" => &["p:32:32-i8:8:32-i16:16:32-i64:64-n32"],
        "s390x" => &["E-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"],
        "nvptx" => &["p:32:32-i64:64-i128:128-i256:256-n16:32:64"],
        "nvptx64" => &["p6:32:32-i64:64-i128:128-i256:256-n16:32:64"],
        "amdgcn" => &[
            SPIR,
            "p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-A5-ni:7:8:9",
        ],
        "spirv32" => &["p:32:32", SPIR],
        _ if starts(&["spir"]) => &[SPIR],
        "avr" => &["P1-p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8"],
        _ => &["e"],
    }
}
