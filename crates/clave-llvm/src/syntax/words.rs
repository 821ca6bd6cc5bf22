//! The keywords for attributes, flags, orderings and calling conventions.

use std::sync::LazyLock;

use clave_ir::{AtomicOrdering, Flags, FloatKind, Name, Opcode};
use rustc_hash::{FxHashMap, FxHashSet};

/// An attribute may stand on a function or call as a whole.
pub(crate) const FUNCTION: u8 = 1;
/// An attribute may stand on a parameter or argument.
pub(crate) const PARAMETER: u8 = 2;
/// An attribute may stand on a result.
pub(crate) const RESULT: u8 = 4;

/// The attributes that may stand in each set of places.
const ATTRIBUTES: [(u8, &str); 5] = [
    (
        FUNCTION,
        "allockind allocsize alwaysinline argmemonly builtin cold convergent coro_elide_safe \
         coro_only_destroy_when_complete disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable \
         inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable memory minsize mustprogress naked \
         nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate noimplicitfloat noinline \
         nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync \
         nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine returns_twice \
         safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag \
         sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type \
         shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp uwtable \
         vscale_range willreturn",
    ),
    (
        PARAMETER,
        "allocalign allocptr byref byval captures dead_on_return dead_on_unwind elementtype immarg inalloca \
         initializes nest nocapture returned sret swiftasync swifterror swiftself writable",
    ),
    (FUNCTION | PARAMETER, "nofree preallocated readnone readonly writeonly"),
    (
        PARAMETER | RESULT,
        "dereferenceable dereferenceable_or_null inreg noalias noext nofpclass nonnull noundef range signext zeroext",
    ),
    (FUNCTION | PARAMETER | RESULT, "align alignstack"),
];

/// The name of the attribute `word`, and where it may stand.
#[inline]
pub(crate) fn attribute(word: &[u8]) -> Option<(Name, u8)> {
    static KNOWN: LazyLock<FxHashMap<&[u8], (Name, u8)>> = LazyLock::new(|| {
        let rows = ATTRIBUTES
            .iter()
            .flat_map(|&(places, words)| words.split(' ').map(move |word| (word, places)));
        rows.map(|(word, places)| (word.as_bytes(), (Name::new(word), places))).collect()
    });
    KNOWN.get(word).copied()
}

/// Every attribute, for suggesting one.
pub(crate) fn attributes() -> impl Iterator<Item = &'static str> {
    ATTRIBUTES.iter().flat_map(|row| row.1.split(' '))
}

/// The optional words that may stand before a type, for suggesting one.
pub(crate) fn qualifiers() -> impl Iterator<Item = &'static str> {
    const OF_SYMBOLS: &str = "dso_local dso_preemptable hidden protected dllimport dllexport thread_local unnamed_addr \
        local_unnamed_addr externally_initialized";
    let listed = [OF_SYMBOLS, CONVENTIONS].into_iter().flat_map(|words| words.split(' '));
    listed
        .chain(attributes())
        .chain(FLAGS.map(|row| row.1))
        .chain(clave_ir::Linkage::WORDS.map(|row| row.1))
}

/// The calling conventions that have a name.
const CONVENTIONS: &str = "ccc fastcc coldcc tailcc ghccc anyregcc swiftcc swifttailcc preserve_mostcc preserve_allcc \
    preserve_nonecc cxx_fast_tlscc cfguard_checkcc intel_ocl_bicc x86_stdcallcc x86_fastcallcc x86_thiscallcc \
    x86_vectorcallcc x86_regcallcc x86_intrcc x86_64_sysvcc win64cc arm_apcscc arm_aapcscc arm_aapcs_vfpcc \
    aarch64_vector_pcs aarch64_sve_vector_pcs aarch64_sme_preservemost_from_x0 aarch64_sme_preservemost_from_x1 \
    aarch64_sme_preservemost_from_x2 msp430_intrcc avr_intrcc avr_signalcc ptx_kernel ptx_device spir_kernel spir_func \
    hhvmcc hhvm_ccc amdgpu_vs amdgpu_ls amdgpu_hs amdgpu_es amdgpu_gs amdgpu_ps amdgpu_cs amdgpu_cs_chain \
    amdgpu_cs_chain_preserve amdgpu_kernel amdgpu_gfx amdgpu_gfx_whole_wave m68k_rtdcc graalcc riscv_vector_cc \
    riscv_vls_cc cheriot_compartmentcallcc cheriot_compartmentcalleecc cheriot_librarycallcc";

/// Whether `word` names a calling convention.
#[inline]
pub(crate) fn is_convention(word: &[u8]) -> bool {
    static KNOWN: LazyLock<FxHashSet<&[u8]>> =
        LazyLock::new(|| CONVENTIONS.split(' ').map(str::as_bytes).collect());
    (word.ends_with(b"cc") || word.len() >= "spir_func".len()) && KNOWN.contains(word)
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

#[rustfmt::skip]
pub(crate) const ATOMIC_OPERATIONS: [&str; 21] = [
    "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin",
    "fmaximum", "fminimum", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat",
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
