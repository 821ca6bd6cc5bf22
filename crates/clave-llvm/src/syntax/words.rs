//! The keywords for attributes, flags, orderings and calling conventions.

use std::sync::LazyLock;

use clave_ir::{AtomicOrdering, Attr, Flags, FloatKind, Opcode, recent};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::KINDS;

/// Every attribute, for suggesting one.
pub(crate) fn attributes() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|kind| kind.word)
}

/// The optional words that may stand before a type, for suggesting one.
pub(crate) fn qualifiers() -> impl Iterator<Item = &'static str> {
    const OF_SYMBOLS: &str = "dso_local dso_preemptable hidden protected dllimport dllexport \
        thread_local unnamed_addr local_unnamed_addr externally_initialized";
    OF_SYMBOLS
        .split(' ')
        .chain(CONVENTIONS.iter().map(|row| row.1))
        .chain(attributes())
        .chain(FLAGS.map(|row| row.1))
        .chain(clave_ir::Linkage::WORDS.map(|row| row.1))
}

/// The calling conventions that have a name, with their numbers.
#[rustfmt::skip]
const CONVENTIONS: &[(u64, &str)] = &[
    (0, "ccc"), (8, "fastcc"), (9, "coldcc"), (10, "ghccc"), (13, "anyregcc"),
    (14, "preserve_mostcc"), (15, "preserve_allcc"), (16, "swiftcc"), (17, "cxx_fast_tlscc"),
    (18, "tailcc"), (19, "cfguard_checkcc"), (20, "swifttailcc"), (21, "preserve_nonecc"),
    (64, "x86_stdcallcc"), (65, "x86_fastcallcc"), (66, "arm_apcscc"), (67, "arm_aapcscc"),
    (68, "arm_aapcs_vfpcc"), (69, "msp430_intrcc"), (70, "x86_thiscallcc"), (71, "ptx_kernel"),
    (72, "ptx_device"), (75, "spir_func"), (76, "spir_kernel"), (77, "intel_ocl_bicc"),
    (78, "x86_64_sysvcc"), (79, "win64cc"), (80, "x86_vectorcallcc"), (81, "hhvmcc"),
    (82, "hhvm_ccc"), (83, "x86_intrcc"), (84, "avr_intrcc"), (85, "avr_signalcc"),
    (87, "amdgpu_vs"), (88, "amdgpu_gs"), (89, "amdgpu_ps"), (90, "amdgpu_cs"),
    (91, "amdgpu_kernel"), (92, "x86_regcallcc"), (93, "amdgpu_hs"), (95, "amdgpu_ls"),
    (96, "amdgpu_es"), (97, "aarch64_vector_pcs"), (98, "aarch64_sve_vector_pcs"),
    (100, "amdgpu_gfx"), (102, "aarch64_sme_preservemost_from_x0"),
    (103, "aarch64_sme_preservemost_from_x2"), (104, "amdgpu_cs_chain"),
    (105, "amdgpu_cs_chain_preserve"), (106, "m68k_rtdcc"), (107, "graalcc"),
    (110, "riscv_vector_cc"), (111, "aarch64_sme_preservemost_from_x1"), (112, "riscv_vls_cc(32)"),
    (113, "riscv_vls_cc(64)"), (114, "riscv_vls_cc(128)"), (115, "riscv_vls_cc(256)"),
    (116, "riscv_vls_cc(512)"), (117, "riscv_vls_cc(1024)"), (118, "riscv_vls_cc(2048)"),
    (119, "riscv_vls_cc(4096)"), (120, "riscv_vls_cc(8192)"), (121, "riscv_vls_cc(16384)"),
    (122, "riscv_vls_cc(32768)"), (123, "riscv_vls_cc(65536)"), (124, "amdgpu_gfx_whole_wave"),
    (125, "cheriot_compartmentcallcc"), (126, "cheriot_compartmentcalleecc"),
    (127, "cheriot_librarycallcc"),
];

pub(crate) const LAST_CONVENTION: u64 = 1023;

/// Whether `word` names a calling convention.
#[inline]
pub(crate) fn is_convention(word: &[u8]) -> bool {
    static KNOWN: LazyLock<FxHashSet<&[u8]>> = LazyLock::new(|| {
        CONVENTIONS.iter().filter_map(|row| row.1.split('(').next()).map(str::as_bytes).collect()
    });
    (word.ends_with(b"cc") || word.len() >= "spir_func".len()) && KNOWN.contains(word)
}

/// How a body holds the calling convention with this number. The C convention gives nothing.
#[inline]
pub(crate) fn convention(number: u64) -> Option<Attr> {
    if number == 0 {
        return None;
    }
    Some(recent!(u64 => Attr, number, |number| match spelling(CONVENTIONS, number) {
        "" => Attr::text(format!("cc {number}")),
        word => Attr::text(word),
    }))
}

/// The number of the calling convention that a body holds as `text`.
pub(crate) fn convention_number(text: &[u8]) -> Option<u64> {
    match text.strip_prefix(b"cc ") {
        Some(digits) => str::from_utf8(digits).ok()?.parse().ok(),
        None => meaning(CONVENTIONS, text),
    }
}

/// The flags that follow an opcode, in the order in which they are printed. `nusw` shares its bit
/// with `nsw`.
pub(crate) const FLAGS: [(Flags, &str); 15] = [
    (Flags::FAST, "fast"),
    (Flags::REASSOCIATE, "reassoc"),
    (Flags::NO_NANS, "nnan"),
    (Flags::NO_INFINITIES, "ninf"),
    (Flags::NO_SIGNED_ZEROS, "nsz"),
    (Flags::RECIPROCAL, "arcp"),
    (Flags::CONTRACT, "contract"),
    (Flags::APPROXIMATE, "afn"),
    (Flags::IN_BOUNDS, "inbounds"),
    (Flags::NO_UNSIGNED_WRAP, "nuw"),
    (Flags::NO_SIGNED_WRAP, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NON_NEGATIVE, "nneg"),
    (Flags::SAME_SIGN, "samesign"),
];

/// The flag that `word` spells after `opcode`.
#[inline]
pub(crate) fn flag(word: &[u8], opcode: Opcode) -> Option<Flags> {
    let flag = match word {
        b"nsw" | b"nusw" if (word == b"nusw") != (opcode == Opcode::GetElementPtr) => return None,
        b"nsw" | b"nusw" => Flags::NO_SIGNED_WRAP,
        b"nuw" => Flags::NO_UNSIGNED_WRAP,
        b"inbounds" => Flags::IN_BOUNDS,
        [] | [b'i' | b'p' | b'v', ..] => return None,
        _ => FLAGS.iter().find(|row| row.1.as_bytes() == word)?.0,
    };
    opcode.info().flags.contains(flag).then_some(flag)
}

/// The words before `call`.
pub(crate) const TAILS: [(Flags, &str); 3] =
    [(Flags::MUST_TAIL, "musttail"), (Flags::TAIL, "tail"), (Flags::NO_TAIL, "notail")];

pub(crate) const ORDERINGS: [(AtomicOrdering, &str); 6] = [
    (AtomicOrdering::Unordered, "unordered"),
    (AtomicOrdering::Monotonic, "monotonic"),
    (AtomicOrdering::Acquire, "acquire"),
    (AtomicOrdering::Release, "release"),
    (AtomicOrdering::AcquireRelease, "acq_rel"),
    (AtomicOrdering::SequentiallyConsistent, "seq_cst"),
];

/// In the order of their codes in bitcode.
#[rustfmt::skip]
pub(crate) const ATOMIC_OPERATIONS: [&str; 23] = [
    "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub",
    "fmax", "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum",
    "fmaximumnum", "fminimumnum",
];

/// The floating-point types, in the order of [`FloatKind::ALL`].
pub(crate) const FLOATS: [(FloatKind, &str); 7] = [
    (FloatKind::Half, "half"),
    (FloatKind::BFloat, "bfloat"),
    (FloatKind::Single, "float"),
    (FloatKind::Double, "double"),
    (FloatKind::X87, "x86_fp80"),
    (FloatKind::Quad, "fp128"),
    (FloatKind::DoubleDouble, "ppc_fp128"),
];

/// What `word` means in a table of keywords.
#[inline]
pub(crate) fn meaning<T: Copy>(table: &[(T, &str)], word: &[u8]) -> Option<T> {
    table.iter().find(|row| row.1.as_bytes() == word).map(|row| row.0)
}

/// The word for `meaning` in a table of keywords. It is empty if there is none.
pub(crate) fn spelling<T: PartialEq>(table: &[(T, &'static str)], meaning: T) -> &'static str {
    table.iter().find(|row| row.0 == meaning).map_or("", |row| row.1)
}

/// The opcode of the instruction `word`. `br` gives [`Opcode::Branch`].
#[inline]
pub(crate) fn opcode(word: &[u8]) -> Option<Opcode> {
    static KNOWN: LazyLock<FxHashMap<&[u8], Opcode>> = LazyLock::new(|| {
        instructions().map(|opcode| (opcode.info().llvm.as_bytes(), opcode)).collect()
    });
    match word {
        b"load" => Some(Opcode::Load),
        b"store" => Some(Opcode::Store),
        b"br" => Some(Opcode::Branch),
        b"call" => Some(Opcode::Call),
        b"getelementptr" => Some(Opcode::GetElementPtr),
        _ => KNOWN.get(word).copied(),
    }
}

/// The opcodes that LLVM has an instruction for.
pub(crate) fn instructions() -> impl Iterator<Item = Opcode> {
    Opcode::BUILT_IN.iter().copied().filter(|&opcode| {
        let word = opcode.info().llvm;
        let is_symbol = matches!(
            opcode,
            Opcode::Function | Opcode::Global | Opcode::Alias | Opcode::IndirectFunction
        );
        !is_symbol && !word.is_empty() && !word.starts_with('#') && !word.starts_with("llvm.")
    })
}

/// Whether LLVM has constant expressions with this opcode.
pub(crate) fn is_constant_opcode(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Add | Sub | Xor | GetElementPtr | ExtractElement | InsertElement | ShuffleVector
    ) || matches!(
        opcode,
        Trunc | PointerToInt | PointerToAddress | IntToPointer | Bitcast | AddressSpaceCast
    )
}
