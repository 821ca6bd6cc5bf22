//! The C and C++ library functions whose declarations say less than is known about them.

use clave_ir::{Body, Call, Op};

use super::behavior::well_known;
use super::{Behavior, Facts, MemoryEffects};
use crate::Environment;

/// A function of the standard library.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct LibraryFunction {
    /// The name that it links by.
    pub name: &'static [u8],
    /// A letter per parameter, as [`well_known`] reads them.
    parameters: &'static str,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Kind {
    /// It touches only what its arguments point to.
    Local,
    Allocate,
    Reallocate,
    Free,
    /// It may do anything, but to its arguments only what the letters say.
    Stream,
}

impl LibraryFunction {
    /// The library function that `op` calls, unless `nobuiltin` or a definition says that it is
    /// another.
    pub fn of(body: &Body, op: Op, environment: &dyn Environment) -> Option<Self> {
        let call = body.as_call(op)?;
        let symbol =
            call.symbol.filter(|symbol| symbol.external_name().and_then(Self::named).is_some())?;
        let mut facts = Behavior::of_attributes(call.operator.attributes).facts;
        if let Some(declaration) = environment.declaration(symbol) {
            if declaration.defined || declaration.operator.subject != call.operator.subject {
                return None;
            }
            facts |= Behavior::of_attributes(declaration.operator.attributes).facts;
        }
        Self::called(body, &call, facts)
    }

    /// Whether it only releases the memory at its first argument.
    pub fn frees(self) -> bool {
        self.kind == Kind::Free
    }

    /// The function behind a call to a declaration, given the facts of both.
    pub(super) fn called(body: &Body, call: &Call<'_>, facts: Facts) -> Option<Self> {
        let function = Self::named(call.symbol?.external_name()?)?;
        let caller = body.operator(body.root());
        let facts = facts | Behavior::of_attributes(caller.attributes).facts & Facts::NO_BUILTIN;
        let parameters = call.operator.subject.parameters();
        let fits = parameters.len() == function.parameters.len()
            && parameters
                .iter()
                .zip(function.parameters.bytes())
                .all(|(ty, letter)| ty.is_pointer() == (letter != b'-'));
        let allowed = facts.contains(Facts::BUILTIN) || !facts.contains(Facts::NO_BUILTIN);
        (fits && allowed).then_some(function)
    }

    fn named(name: &'static [u8]) -> Option<Self> {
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
            b"calloc" => ("--", Kind::Allocate),
            b"realloc" => ("M-", Kind::Reallocate),
            b"free" | b"_ZdlPv" | b"_ZdaPv" => ("m", Kind::Free),
            b"_ZdlPvm" | b"_ZdaPvm" => ("m-", Kind::Free),
            b"puts" | b"printf" => ("r", Kind::Stream),
            b"fputs" => ("rM", Kind::Stream),
            b"fprintf" => ("Mr", Kind::Stream),
            b"snprintf" => ("w-r", Kind::Stream),
            b"fwrite" => ("r--M", Kind::Stream),
            b"fread" => ("w--M", Kind::Stream),
            _ => return None,
        };
        Some(Self { name, parameters, kind })
    }

    pub(super) fn behavior(self) -> Behavior {
        let known = |elsewhere, facts| well_known(self.parameters, elsewhere, facts);
        match self.kind {
            Kind::Local => known(MemoryEffects::NONE, Facts::empty()),
            Kind::Allocate => {
                known(MemoryEffects::INACCESSIBLE, Facts::FRESH_RESULT | Facts::ALLOCATOR)
            }
            Kind::Reallocate => known(MemoryEffects::INACCESSIBLE, Facts::FRESH_RESULT),
            Kind::Free => known(MemoryEffects::INACCESSIBLE, Facts::empty()),
            Kind::Stream => {
                Behavior { facts: Facts::empty(), ..known(MemoryEffects::ANY, Facts::empty()) }
            }
        }
    }
}
