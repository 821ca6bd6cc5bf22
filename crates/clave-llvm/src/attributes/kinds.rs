//! The table of attributes: their words, their codes in bitcode, where they stand and what they
//! hold.

use std::sync::LazyLock;

use clave_ir::Name;
use rustc_hash::FxHashMap;

use super::Packed;
use crate::Version;

/// An attribute may stand on a function or call as a whole.
pub(crate) const FUNCTION: u8 = 1;
/// An attribute may stand on a parameter or argument.
pub(crate) const PARAMETER: u8 = 2;
/// An attribute may stand on a result.
pub(crate) const RESULT: u8 = 4;
const VALUE: u8 = PARAMETER | RESULT;

/// An attribute that has a keyword.
pub(crate) struct Kind {
    /// Its number in bitcode.
    pub code: u64,
    pub word: &'static str,
    /// Where it may stand.
    pub places: u8,
    pub form: Form,
    /// The first version that has it.
    pub since: Version,
}

/// What an attribute holds, and as which [`Attr`](clave_ir::Attr).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// Nothing.
    Flag,
    /// An `Int` that is a power of two.
    Alignment,
    /// An `Int` that is not zero.
    Size,
    /// A size, or nothing.
    OptionalSize,
    Type,
    /// A `List` of two constants.
    Range,
    /// `Text` such as `(0, 4), (8, 12)`.
    Ranges,
    /// `Text` that bitcode holds as one number.
    Packed(Packed),
}

const fn kind(code: u64, word: &'static str, places: u8, form: Form, since: u32) -> Kind {
    Kind { code, word, places, form, since: Version(since) }
}

/// In the order of their codes, which have no gaps.
pub(crate) static KINDS: &[Kind] = &[
    kind(1, "align", FUNCTION | VALUE, Form::Alignment, 15),
    kind(2, "alwaysinline", FUNCTION, Form::Flag, 15),
    kind(3, "byval", PARAMETER, Form::Type, 15),
    kind(4, "inlinehint", FUNCTION, Form::Flag, 15),
    kind(5, "inreg", VALUE, Form::Flag, 15),
    kind(6, "minsize", FUNCTION, Form::Flag, 15),
    kind(7, "naked", FUNCTION, Form::Flag, 15),
    kind(8, "nest", PARAMETER, Form::Flag, 15),
    kind(9, "noalias", VALUE, Form::Flag, 15),
    kind(10, "nobuiltin", FUNCTION, Form::Flag, 15),
    kind(11, "nocapture", PARAMETER, Form::Flag, 15),
    kind(12, "noduplicate", FUNCTION, Form::Flag, 15),
    kind(13, "noimplicitfloat", FUNCTION, Form::Flag, 15),
    kind(14, "noinline", FUNCTION, Form::Flag, 15),
    kind(15, "nonlazybind", FUNCTION, Form::Flag, 15),
    kind(16, "noredzone", FUNCTION, Form::Flag, 15),
    kind(17, "noreturn", FUNCTION, Form::Flag, 15),
    kind(18, "nounwind", FUNCTION, Form::Flag, 15),
    kind(19, "optsize", FUNCTION, Form::Flag, 15),
    kind(20, "readnone", FUNCTION | PARAMETER, Form::Flag, 15),
    kind(21, "readonly", FUNCTION | PARAMETER, Form::Flag, 15),
    kind(22, "returned", PARAMETER, Form::Flag, 15),
    kind(23, "returns_twice", FUNCTION, Form::Flag, 15),
    kind(24, "signext", VALUE, Form::Flag, 15),
    kind(25, "alignstack", FUNCTION | VALUE, Form::Alignment, 15),
    kind(26, "ssp", FUNCTION, Form::Flag, 15),
    kind(27, "sspreq", FUNCTION, Form::Flag, 15),
    kind(28, "sspstrong", FUNCTION, Form::Flag, 15),
    kind(29, "sret", PARAMETER, Form::Type, 15),
    kind(30, "sanitize_address", FUNCTION, Form::Flag, 15),
    kind(31, "sanitize_thread", FUNCTION, Form::Flag, 15),
    kind(32, "sanitize_memory", FUNCTION, Form::Flag, 15),
    kind(33, "uwtable", FUNCTION, Form::Packed(Packed::UnwindTable), 15),
    kind(34, "zeroext", VALUE, Form::Flag, 15),
    kind(35, "builtin", FUNCTION, Form::Flag, 15),
    kind(36, "cold", FUNCTION, Form::Flag, 15),
    kind(37, "optnone", FUNCTION, Form::Flag, 15),
    kind(38, "inalloca", PARAMETER, Form::Type, 15),
    kind(39, "nonnull", VALUE, Form::Flag, 15),
    kind(40, "jumptable", FUNCTION, Form::Flag, 15),
    kind(41, "dereferenceable", VALUE, Form::Size, 15),
    kind(42, "dereferenceable_or_null", VALUE, Form::Size, 15),
    kind(43, "convergent", FUNCTION, Form::Flag, 15),
    kind(44, "safestack", FUNCTION, Form::Flag, 15),
    kind(45, "argmemonly", FUNCTION, Form::Flag, 15),
    kind(46, "swiftself", PARAMETER, Form::Flag, 15),
    kind(47, "swifterror", PARAMETER, Form::Flag, 15),
    kind(48, "norecurse", FUNCTION, Form::Flag, 15),
    kind(49, "inaccessiblememonly", FUNCTION, Form::Flag, 15),
    kind(50, "inaccessiblemem_or_argmemonly", FUNCTION, Form::Flag, 15),
    kind(51, "allocsize", FUNCTION, Form::Packed(Packed::AllocationSize), 15),
    kind(52, "writeonly", FUNCTION | PARAMETER, Form::Flag, 15),
    kind(53, "speculatable", FUNCTION, Form::Flag, 15),
    kind(54, "strictfp", FUNCTION, Form::Flag, 15),
    kind(55, "sanitize_hwaddress", FUNCTION, Form::Flag, 15),
    kind(56, "nocf_check", FUNCTION, Form::Flag, 15),
    kind(57, "optforfuzzing", FUNCTION, Form::Flag, 15),
    kind(58, "shadowcallstack", FUNCTION, Form::Flag, 15),
    kind(59, "speculative_load_hardening", FUNCTION, Form::Flag, 15),
    kind(60, "immarg", PARAMETER, Form::Flag, 15),
    kind(61, "willreturn", FUNCTION, Form::Flag, 15),
    kind(62, "nofree", FUNCTION | PARAMETER, Form::Flag, 15),
    kind(63, "nosync", FUNCTION, Form::Flag, 15),
    kind(64, "sanitize_memtag", FUNCTION, Form::Flag, 15),
    kind(65, "preallocated", FUNCTION | PARAMETER, Form::Type, 15),
    kind(66, "nomerge", FUNCTION, Form::Flag, 15),
    kind(67, "null_pointer_is_valid", FUNCTION, Form::Flag, 15),
    kind(68, "noundef", VALUE, Form::Flag, 15),
    kind(69, "byref", PARAMETER, Form::Type, 15),
    kind(70, "mustprogress", FUNCTION, Form::Flag, 15),
    kind(71, "nocallback", FUNCTION, Form::Flag, 15),
    kind(72, "hot", FUNCTION, Form::Flag, 15),
    kind(73, "noprofile", FUNCTION, Form::Flag, 15),
    kind(74, "vscale_range", FUNCTION, Form::Packed(Packed::ScaleRange), 15),
    kind(75, "swiftasync", PARAMETER, Form::Flag, 15),
    kind(76, "nosanitize_coverage", FUNCTION, Form::Flag, 15),
    kind(77, "elementtype", PARAMETER, Form::Type, 15),
    kind(78, "disable_sanitizer_instrumentation", FUNCTION, Form::Flag, 15),
    kind(79, "nosanitize_bounds", FUNCTION, Form::Flag, 15),
    kind(80, "allocalign", PARAMETER, Form::Flag, 15),
    kind(81, "allocptr", PARAMETER, Form::Flag, 15),
    kind(82, "allockind", FUNCTION, Form::Packed(Packed::AllocationKind), 15),
    kind(83, "presplitcoroutine", FUNCTION, Form::Flag, 15),
    kind(84, "fn_ret_thunk_extern", FUNCTION, Form::Flag, 15),
    kind(85, "skipprofile", FUNCTION, Form::Flag, 16),
    kind(86, "memory", FUNCTION, Form::Packed(Packed::Memory), 16),
    kind(87, "nofpclass", VALUE, Form::Packed(Packed::FloatClasses), 17),
    kind(88, "optdebug", FUNCTION, Form::Flag, 18),
    kind(89, "writable", PARAMETER, Form::Flag, 18),
    kind(90, "coro_only_destroy_when_complete", FUNCTION, Form::Flag, 18),
    kind(91, "dead_on_unwind", PARAMETER, Form::Flag, 18),
    kind(92, "range", VALUE, Form::Range, 19),
    kind(93, "sanitize_numerical_stability", FUNCTION, Form::Flag, 19),
    kind(94, "initializes", PARAMETER, Form::Ranges, 19),
    kind(95, "hybrid_patchable", FUNCTION, Form::Flag, 19),
    kind(96, "sanitize_realtime", FUNCTION, Form::Flag, 20),
    kind(97, "sanitize_realtime_blocking", FUNCTION, Form::Flag, 20),
    kind(98, "coro_elide_safe", FUNCTION, Form::Flag, 20),
    kind(99, "noext", VALUE, Form::Flag, 20),
    kind(100, "nodivergencesource", FUNCTION, Form::Flag, 20),
    kind(101, "sanitize_type", FUNCTION, Form::Flag, 20),
    kind(102, "captures", PARAMETER, Form::Packed(Packed::Captures), 21),
    kind(103, "dead_on_return", PARAMETER, Form::OptionalSize, 21),
    kind(104, "sanitize_alloc_token", FUNCTION, Form::Flag, 22),
    kind(105, "nocreateundeforpoison", FUNCTION, Form::Flag, 22),
    kind(106, "denormal_fpenv", FUNCTION, Form::Packed(Packed::Denormals), 23),
    kind(107, "nooutline", FUNCTION, Form::Flag, 23),
    kind(108, "flatten", FUNCTION, Form::Flag, 23),
    kind(109, "noipa", FUNCTION, Form::Flag, 23),
];

impl Kind {
    /// The attribute that is spelled `word`, and the word as a name.
    #[inline]
    pub fn named(word: &[u8]) -> Option<(&'static Self, Name)> {
        static KNOWN: LazyLock<FxHashMap<&[u8], (&Kind, Name)>> = LazyLock::new(|| {
            KINDS.iter().map(|kind| (kind.word.as_bytes(), (kind, Name::new(kind.word)))).collect()
        });
        KNOWN.get(word).copied()
    }

    /// The attribute that bitcode calls `code`.
    pub fn with_code(code: u64) -> Option<&'static Self> {
        KINDS.get(usize::try_from(code).ok()?.checked_sub(1)?)
    }

    /// What is wrong with this attribute at `place`.
    #[inline]
    pub fn misplaced(&self, place: u8) -> Option<String> {
        if self.places & place != 0 {
            return None;
        }
        let place = match place {
            FUNCTION => "a function",
            PARAMETER => "a parameter",
            _ => "a result",
        };
        Some(format!("`{}` cannot stand on {place}", self.word))
    }
}
