//! The C and C++ library functions whose declarations say less than is known about them.

use clave_ir::{Body, Call, Effects, Op, Symbol, recent};

use super::{Behavior, Facts, MemoryEffects};
use crate::Environment;

/// A function of the standard library.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct LibraryFunction {
    /// The name that it links by.
    pub name: &'static [u8],
    /// A letter per parameter, as [`Behavior::with_arguments`] reads them.
    parameters: &'static str,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Kind {
    /// It touches only what its arguments point to.
    Local,
    /// It computes a number, and may set `errno`.
    Math,
    Allocate,
    Reallocate,
    Free,
    /// `operator new`. A program may replace it, so a call that stays may do anything.
    New,
    /// `operator delete`, likewise.
    Delete,
    /// It may do anything, but to its arguments only what the letters say.
    Stream,
}

/// The functions of one `double` that may set `errno`. Each has siblings that end in `f` and `l`.
const UNARY_MATH: &str = "acos acosh asin asinh atan atanh cbrt cos cosh erf exp exp2 expm1 log \
    log10 log1p log2 logb sin sinh sqrt tan tanh";
/// The same, of two.
const BINARY_MATH: &str = "atan2 fdim fmod hypot ldexp pow remainder scalbn";

impl LibraryFunction {
    /// The library function that `op` calls, unless `nobuiltin` or a definition says that it is
    /// another.
    pub fn of(body: &Body, op: Op, environment: &dyn Environment) -> Option<Self> {
        let call = body.as_call(op)?;
        let symbol = call.symbol.filter(|&symbol| Self::named(symbol).is_some())?;
        let mut facts = Behavior::of_attributes(call.operator.attributes).facts;
        if let Some(declaration) = environment.declaration(symbol) {
            if declaration.defined || declaration.operator.subject != call.operator.subject {
                return None;
            }
            facts |= Behavior::of_attributes(declaration.operator.attributes).facts;
        }
        Self::called(body, &call, facts)
    }

    /// The function behind a call to a declaration, given the facts of both.
    pub(super) fn called(body: &Body, call: &Call<'_>, facts: Facts) -> Option<Self> {
        let function = Self::named(call.symbol?)?;
        let facts = facts | Behavior::facts_of(body) & Facts::NO_BUILTIN;
        let parameters = call.operator.subject.parameters();
        let fits = parameters.len() == function.parameters.len()
            && parameters
                .iter()
                .zip(function.parameters.bytes())
                .all(|(ty, letter)| ty.is_pointer() == (letter != b'-'));
        let allowed = facts.contains(Facts::BUILTIN) || !facts.contains(Facts::NO_BUILTIN);
        (fits && allowed).then_some(function)
    }

    /// The library function that `symbol` may be.
    pub fn named(symbol: Symbol) -> Option<Self> {
        recent!(Symbol => Option<LibraryFunction>, symbol, Self::parse)
    }

    fn parse(symbol: Symbol) -> Option<Self> {
        let name = symbol.external_name()?;
        let (parameters, kind) = match name {
            b"strlen" => ("r", Kind::Local),
            b"strnlen" => ("r-", Kind::Local),
            b"strcmp" | b"strspn" | b"strcspn" => ("rr", Kind::Local),
            b"strncmp" | b"memcmp" | b"bcmp" => ("rr-", Kind::Local),
            b"strchr" | b"strrchr" => ("R-", Kind::Local),
            b"memchr" | b"memrchr" => ("R--", Kind::Local),
            b"strstr" | b"strpbrk" => ("Rr", Kind::Local),
            b"strcpy" | b"stpcpy" => ("Wr", Kind::Local),
            b"strcat" => ("Mr", Kind::Local),
            b"strncpy" | b"memcpy" | b"memmove" => ("Wr-", Kind::Local),
            b"memset" => ("W--", Kind::Local),
            b"frexp" | b"frexpf" | b"modf" | b"modff" => ("-w", Kind::Local),
            b"malloc" => ("-", Kind::Allocate),
            b"calloc" | b"aligned_alloc" => ("--", Kind::Allocate),
            b"realloc" => ("M-", Kind::Reallocate),
            b"free" => ("m", Kind::Free),
            b"_Znwm" | b"_Znam" | b"_Znwj" | b"_Znaj" => ("-", Kind::New),
            b"_ZdlPv" | b"_ZdaPv" => ("m", Kind::Delete),
            b"_ZdlPvm" | b"_ZdaPvm" | b"_ZdlPvj" | b"_ZdaPvj" => ("m-", Kind::Delete),
            b"puts" | b"printf" => ("r", Kind::Stream),
            b"fputs" => ("rM", Kind::Stream),
            b"fprintf" => ("Mr", Kind::Stream),
            b"snprintf" => ("w-r", Kind::Stream),
            b"fwrite" => ("r--M", Kind::Stream),
            b"fread" => ("w--M", Kind::Stream),
            _ if is_among(UNARY_MATH, name) => ("-", Kind::Math),
            _ if is_among(BINARY_MATH, name) => ("--", Kind::Math),
            _ => return None,
        };
        Some(Self { name, parameters, kind })
    }

    pub(super) fn behavior(self) -> Behavior {
        let errno = MemoryEffects { errno: Effects::WRITE, ..MemoryEffects::NONE };
        let heap = MemoryEffects::INACCESSIBLE | errno;
        let ends = Facts::NO_UNWIND | Facts::WILL_RETURN;
        let (mut memory, facts) = match self.kind {
            Kind::Local => (MemoryEffects::NONE, ends),
            Kind::Math => (errno, ends),
            Kind::Allocate => (heap, ends | Facts::FRESH_RESULT | Facts::ALLOCATOR),
            Kind::Reallocate => (heap, ends | Facts::FRESH_RESULT),
            Kind::Free => (heap, ends | Facts::FREES),
            Kind::New => (MemoryEffects::ANY, Facts::ALLOCATOR),
            Kind::Delete => (MemoryEffects::ANY, Facts::FREES),
            Kind::Stream => (MemoryEffects::ANY, Facts::empty()),
        };
        for (letters, access) in [(['r', 'm'], Effects::READ), (['w', 'm'], Effects::WRITE)] {
            if self
                .parameters
                .contains(|letter: char| letters.contains(&letter.to_ascii_lowercase()))
            {
                memory.arguments |= access;
            }
        }
        Behavior { memory, facts, ..Behavior::UNKNOWN }.with_arguments(self.parameters)
    }
}

/// Whether `name` is one of `stems`, for any of the three types of floats.
fn is_among(stems: &str, name: &[u8]) -> bool {
    let mut suffixes = stems.split(' ').filter_map(|stem| name.strip_prefix(stem.as_bytes()));
    suffixes.any(|suffix| matches!(suffix, b"" | b"f" | b"l"))
}
