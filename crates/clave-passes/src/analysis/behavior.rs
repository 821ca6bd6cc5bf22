//! What a function or a call is known to do.
//!
//! Attributes, library knowledge and summaries each give a [`Behavior`]. All of them hold at once,
//! so that of a call is their [conjunction](Behavior::and).

use clave_ir::{
    Attr, Attributes, Body, Call, ConstantKind, Effects, Flags, Op, Symbol, key, name, recent,
};

use super::{Intrinsic, LibraryFunction, MemoryEffects};
use crate::Environment;

bitflags::bitflags! {
    /// Properties of a function or call as a whole.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Facts: u32 {
        /// It never unwinds.
        const NO_UNWIND = 1;
        /// It returns or unwinds in the end.
        const WILL_RETURN = 1 << 1;
        /// It never returns.
        const NO_RETURN = 1 << 2;
        /// It is defined for all arguments.
        const SPECULATABLE = 1 << 3;
        /// It may return again later, like `setjmp`.
        const RETURNS_TWICE = 1 << 4;
        /// It must be neither duplicated nor moved across control flow.
        const CONVERGENT = 1 << 5;
        /// Its result aliases nothing that existed before.
        const FRESH_RESULT = 1 << 6;
        /// It allocates its result, and may be left out if nothing needs that.
        const ALLOCATOR = 1 << 7;
        /// It seldom runs.
        const COLD = 1 << 8;
        /// It is not the library function of the same name.
        const NO_BUILTIN = 1 << 9;
        /// It is the library function, even if its declaration says otherwise.
        const BUILTIN = 1 << 10;
        /// It must not be inlined.
        const NO_INLINE = 1 << 11;
        /// It must be inlined.
        const ALWAYS_INLINE = 1 << 12;
        /// Its author asked for it to be inlined.
        const INLINE_HINT = 1 << 13;
        /// Its size matters more than its speed.
        const OPTIMIZE_SIZE = 1 << 14;
        /// Its code must be taken as it is: it is `optnone`, `naked` or a coroutine that has not
        /// been split.
        const UNTOUCHABLE = 1 << 15;
        /// Its loops end, unless they have effects.
        const MUST_PROGRESS = 1 << 16;
        /// Not even inlining may copy it.
        const NO_DUPLICATE = 1 << 17;
        /// It is a coroutine that has not been split, and may resume on another thread.
        const SUSPENDS = 1 << 18;
/// It releases the memory at its first argument, whose content no longer matters.
const FREES = 1 << 19;
/// A sanitizer checks its accesses, so none may run where it would not have.
const SANITIZED = 1 << 20;
/// It gains calls of hooks later, so its body does not show all that it does.
const INSTRUMENTED = 1 << 21;
/// Its size matters more than anything.
const MINIMIZE_SIZE = 1 << 22;
/// Its author says that it runs often.
const HOT = 1 << 23;
    }
}

/// A set of argument positions. Only the first 32 can be members.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct ArgumentSet(u32);

impl ArgumentSet {
    /// The set with no members.
    pub const EMPTY: Self = Self(0);

    /// Whether the argument at `index` is a member.
    pub fn contains(self, index: usize) -> bool {
        index < 32 && self.0 >> index & 1 != 0
    }

    /// Adds the argument at `index`, if it can be a member.
    pub fn insert(&mut self, index: usize) {
        self.0 |= if index < 32 { 1 << index } else { 0 };
    }

    fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What a function or call is known to do. The default knows nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Behavior {
    /// The memory that it may touch.
    pub memory: MemoryEffects,
    /// Its properties as a whole.
    pub facts: Facts,
    /// The pointers of which no trace outlives the call, not even in the result, but for whether
    /// they are null.
    pub uncaptured: ArgumentSet,
    /// The pointers that it does not read through.
    pub unread: ArgumentSet,
    /// The pointers that it does not write through.
    pub unwritten: ArgumentSet,
    /// The `byval` pointers, whose memory the call copies.
    pub copied: ArgumentSet,
    /// The pointers through which it makes no access with a type tag.
    pub untagged: ArgumentSet,
    /// The `noalias` pointers.
    pub exclusive: ArgumentSet,
}

impl Default for Behavior {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

impl Behavior {
    /// What must be assumed when nothing is known.
    pub const UNKNOWN: Self = Self {
        memory: MemoryEffects::ANY,
        facts: Facts::empty(),
        uncaptured: ArgumentSet::EMPTY,
        unread: ArgumentSet::EMPTY,
        unwritten: ArgumentSet::EMPTY,
        copied: ArgumentSet::EMPTY,
        untagged: ArgumentSet::EMPTY,
        exclusive: ArgumentSet::EMPTY,
    };

    /// What the attributes of the function `body` say of it as a whole.
    pub fn facts_of(body: &Body) -> Facts {
        Self::of_attributes(body.operator(body.root()).attributes).facts
    }

    /// All that is known about the call `op`. It asks the environment up to two questions.
    pub fn of_call(body: &Body, op: Op, environment: &dyn Environment) -> Self {
        let Some(call) = body.as_call(op) else { return Self::UNKNOWN };
        let at_site = Self::of_attributes(call.operator.attributes);
        let mut behavior = match call.symbol {
            Some(symbol) => at_site.with_callee(body, &call, symbol, environment),
            None => at_site,
        };
        let is_assembly = body
            .as_constant(call.callee)
            .is_some_and(|callee| matches!(callee.kind, ConstantKind::Other(_)));
        let has_bundles = call.operator.flags.contains(Flags::BUNDLES)
            && Intrinsic::of(body, op) != Some(Intrinsic::Assume);
        if is_assembly || has_bundles || behavior.facts.contains(Facts::RETURNS_TWICE) {
            behavior = Self {
                facts: behavior.facts - Facts::SPECULATABLE - Facts::ALLOCATOR,
                ..Self::UNKNOWN
            };
        }
        if behavior.copied != ArgumentSet::EMPTY {
            behavior.memory.arguments |= Effects::READ;
            behavior.unread.0 &= !behavior.copied.0;
        }
        // Even a call that reads no memory may ask which thread it is on, and in a coroutine the
        // answer can change.
        if !behavior.memory.inaccessible.contains(Effects::READ)
            && Self::facts_of(body).contains(Facts::SUSPENDS)
            && matches!(Intrinsic::of(body, op), None | Some(Intrinsic::Other))
        {
            behavior.memory.inaccessible |= Effects::READ;
            behavior.facts -= Facts::SPECULATABLE;
        }
        // Attributes such as `noundef` may hold only where the call stands.
        let promises = |key| call.operator.attributes.has(key);
        if behavior.facts.contains(Facts::SPECULATABLE)
            && (promises(key::ARGUMENT_ATTRIBUTES) || promises(key::RESULT_ATTRIBUTES))
        {
            behavior.facts -= Facts::SPECULATABLE;
        }
        behavior
    }

    fn with_callee(
        self,
        body: &Body,
        call: &Call<'_>,
        symbol: Symbol,
        environment: &dyn Environment,
    ) -> Self {
        if let Some(intrinsic) = Intrinsic::named(symbol) {
            return self.and(intrinsic.behavior(body, call, symbol));
        }
        let declaration = environment.declaration(symbol);
        if declaration.is_some_and(|callee| {
            !callee.is_function() || callee.operator.subject != call.operator.subject
        }) {
            return self;
        }
        let declared = declaration
            .map_or(self, |callee| self.and(Self::of_attributes(callee.operator.attributes)));
        let is_defined = declaration.is_some_and(|callee| callee.defined);
        let inferred = if is_defined {
            environment.summary(symbol).map(|summary| summary.behavior)
        } else {
            LibraryFunction::called(body, call, declared.facts).map(LibraryFunction::behavior)
        };
        let mut known = inferred.map_or(declared, |inferred| declared.and(inferred));
        // Front ends that have type tags never say `noalias` at a call. Where there is no body to look at,
        // that tells the others apart.
        if !is_defined {
            known.untagged = known.untagged.union(self.exclusive);
        }
        known
    }

    /// What the attributes of a function or call promise.
    pub fn of_attributes(attributes: Attributes) -> Self {
        if attributes.is_empty() {
            Self::UNKNOWN
        } else {
            recent!(Attributes => Behavior, attributes, Self::parse)
        }
    }

    fn parse(attributes: Attributes) -> Self {
        let mut behavior = Self::UNKNOWN;
        for &(word, value) in attributes.of_function().entries() {
            behavior.facts |= Facts::named(word.bytes());
            if word.bytes() == b"allockind" {
                behavior.facts |= allocation_kind(attributes, value);
            }
            behavior.memory = behavior.memory & memory_named(word.bytes(), value);
        }
        let properties = attributes.get(key::PROPERTIES).map_or(Attributes::EMPTY, Attr::entries);
        if attributes.has(name!("no_inline")) || properties.has(name!("no_inline")) {
            behavior.facts |= Facts::NO_INLINE;
        }
        if attributes.of_result(0).entries().iter().any(|entry| entry.0.bytes() == b"noalias") {
            behavior.facts |= Facts::FRESH_RESULT;
        }
        let arguments = attributes.get(key::ARGUMENT_ATTRIBUTES).map_or(&[][..], Attr::items);
        for (index, argument) in arguments.iter().enumerate() {
            for &(word, value) in argument.entries().entries() {
                behavior.note_argument(index, word.bytes(), value);
            }
        }
        behavior
    }

    fn note_argument(&mut self, index: usize, word: &[u8], value: Attr) {
        let captures_nothing = word == b"captures"
            && value
                .as_name()
                .is_some_and(|text| matches!(text.bytes(), b"none" | b"address_is_null"));
        if captures_nothing || matches!(word, b"nocapture" | b"byval") {
            self.uncaptured.insert(index);
        }
        if matches!(word, b"readnone" | b"writeonly") {
            self.unread.insert(index);
        }
        if matches!(word, b"readnone" | b"readonly" | b"byval") {
            self.unwritten.insert(index);
        }
        if word == b"noalias" {
            self.exclusive.insert(index);
        }
        if word == b"byval" {
            self.copied.insert(index);
            self.untagged.insert(index);
        }
    }

    /// This behavior, with what `letters` say of the arguments.
    ///
    /// There is one for each: `r`, `w` or `m` for a pointer that is read, written or both and is
    /// not captured, `n` for one that is neither accessed nor captured, the same in upper case for
    /// one that may be captured, and `-` for a value that is no pointer.
    pub(super) fn with_arguments(mut self, letters: &str) -> Self {
        for (index, letter) in letters.bytes().enumerate() {
            if letter.is_ascii_lowercase() {
                self.uncaptured.insert(index);
                self.untagged.insert(index);
            }
            if !b"rmRM".contains(&letter) {
                self.unread.insert(index);
            }
            if !b"wmWM".contains(&letter) {
                self.unwritten.insert(index);
            }
        }
        self
    }

    /// The behavior of a function that is known to have both this one and `other`.
    pub fn and(self, other: Self) -> Self {
        Self {
            memory: self.memory & other.memory,
            facts: self.facts | other.facts,
            uncaptured: self.uncaptured.union(other.uncaptured),
            unread: self.unread.union(other.unread),
            unwritten: self.unwritten.union(other.unwritten),
            copied: self.copied.union(other.copied),
            untagged: self.untagged.union(other.untagged),
            exclusive: self.exclusive.union(other.exclusive),
        }
    }

    /// Whether a copy of the pointer at `index` may outlive the call, in its result or anywhere
    /// else.
    pub fn captures(&self, index: usize) -> bool {
        !self.uncaptured.contains(index)
    }

    /// How the call may use the memory behind the pointer at `index`, through that pointer.
    pub fn access(&self, index: usize) -> Effects {
        let mut access = self.memory.arguments;
        if self.unread.contains(index) {
            access.remove(Effects::READ);
        }
        if self.unwritten.contains(index) {
            access.remove(Effects::WRITE);
        }
        access
    }

    /// The effects of a call that behaves like this.
    pub fn effects(&self) -> Effects {
        let mut effects = self.memory.any();
        effects.set(Effects::UNWIND, !self.facts.contains(Facts::NO_UNWIND));
        effects.set(
            Effects::DIVERGE,
            !self.facts.contains(Facts::WILL_RETURN) || self.facts.contains(Facts::NO_RETURN),
        );
        effects.set(Effects::UNDEFINED, !self.facts.contains(Facts::SPECULATABLE));
        effects.set(
            Effects::ALLOCATE,
            self.facts.intersects(Facts::CONVERGENT | Facts::FRESH_RESULT | Facts::ALLOCATOR),
        );
        effects
    }
}

impl Facts {
    /// What the function attribute `word` says.
    pub(super) fn named(word: &[u8]) -> Facts {
        match word {
            b"nounwind" => Facts::NO_UNWIND,
            b"willreturn" => Facts::WILL_RETURN,
            b"noreturn" => Facts::NO_RETURN,
            b"speculatable" => Facts::SPECULATABLE,
            b"returns_twice" => Facts::RETURNS_TWICE,
            b"convergent" => Facts::CONVERGENT,
            b"noduplicate" => Facts::CONVERGENT | Facts::NO_DUPLICATE,
            b"cold" => Facts::COLD,
            b"nobuiltin" | b"\"no-builtins" => Facts::NO_BUILTIN,
            b"builtin" => Facts::BUILTIN,
            b"noinline" => Facts::NO_INLINE,
            b"alwaysinline" => Facts::ALWAYS_INLINE,
            b"inlinehint" => Facts::INLINE_HINT,
            b"optsize" => Facts::OPTIMIZE_SIZE,
            b"minsize" => Facts::OPTIMIZE_SIZE | Facts::MINIMIZE_SIZE,
            b"hot" => Facts::HOT,
            b"\"instrument-function-entry" | b"\"instrument-function-exit" => {
                Facts::UNTOUCHABLE | Facts::INSTRUMENTED
            }
            b"optnone" | b"naked" => Facts::UNTOUCHABLE,
            b"presplitcoroutine" => Facts::UNTOUCHABLE | Facts::SUSPENDS,
            b"mustprogress" => Facts::MUST_PROGRESS,
            _ if word.starts_with(b"\"no-builtin-") => Facts::NO_BUILTIN,
            _ if word.starts_with(b"\"instrument-function-") => Facts::INSTRUMENTED,
            _ if word.starts_with(b"sanitize_") => Facts::SANITIZED,
            _ => Facts::empty(),
        }
    }
}

/// What `allockind(kinds)` says, among these `attributes`.
fn allocation_kind(attributes: Attributes, kinds: Attr) -> Facts {
    let text = kinds.as_name().map_or(&[][..], |kinds| kinds.bytes());
    let has = |kind: &[u8]| text.split(|byte| b"\",".contains(byte)).any(|word| word == kind);
    if has(b"alloc") {
        Facts::ALLOCATOR
    } else if has(b"free") && attributes.of_argument(0).has(name!("allocptr")) {
        Facts::FREES
    } else {
        Facts::empty()
    }
}

fn memory_named(word: &[u8], value: Attr) -> MemoryEffects {
    match word {
        b"memory" => {
            value.as_name().map_or(MemoryEffects::ANY, |text| MemoryEffects::parse(&text.text()))
        }
        b"readnone" => MemoryEffects::NONE,
        b"readonly" => MemoryEffects::everywhere(Effects::READ),
        b"writeonly" => MemoryEffects::everywhere(Effects::WRITE),
        b"argmemonly" => MemoryEffects::ARGUMENTS,
        b"inaccessiblememonly" => MemoryEffects::INACCESSIBLE,
        b"inaccessiblemem_or_argmemonly" => MemoryEffects::ARGUMENTS | MemoryEffects::INACCESSIBLE,
        _ => MemoryEffects::ANY,
    }
}
