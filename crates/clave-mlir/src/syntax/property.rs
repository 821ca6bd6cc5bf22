//! Properties, and where the IR keeps them.

use clave_ir::{Align, AtomicOrdering, Attr, Constant, Flags, Name, Operator, Predicate, Type};

use super::Takes;
use crate::attributes;
use crate::read::{llvm_function_type, llvm_signature};

/// An attribute that is a part of what an operation is.
#[derive(Clone, Copy)]
pub struct Property {
    pub(crate) name: &'static str,
    pub(crate) takes: Takes,
    pub(crate) required: bool,
    pub(crate) home: Home,
}

/// Where the IR keeps a property.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Home {
    /// Among the other properties. The passes may ignore it.
    Kept,
    /// There too, but a built-in opcode cannot have it.
    Veto,
    /// In the operator's flags, with none as the default.
    Flags,
    /// Likewise, but having none differs from being absent.
    OptionalFlags,
    Flag(Flags),
    Predicate,
    Align,
    Ordering,
    Subject,
    /// The subject, written as an `!llvm.func`.
    LlvmSignature,
    Key(Name),
}

/// The orderings by the numbers that MLIR gives them.
const ORDERINGS: [AtomicOrdering; 8] = {
    use AtomicOrdering::*;
    [
        NotAtomic,
        Unordered,
        Monotonic,
        NotAtomic,
        Acquire,
        Release,
        AcquireRelease,
        SequentiallyConsistent,
    ]
};

impl Property {
    /// The `fastmath` of the `arith` dialect, held in the operator's flags.
    pub const FAST_MATH: Self = crate::dialects::FAST_MATH;

    /// An optional `alignment`, held in the operator.
    pub const ALIGNMENT: Self = Self::optional("alignment", Takes::Alignment).kept_in(Home::Align);

    /// A property that must be there.
    pub const fn required(name: &'static str, takes: Takes) -> Self {
        Self { name, takes, required: true, home: Home::Kept }
    }

    /// A property that may be absent.
    pub const fn optional(name: &'static str, takes: Takes) -> Self {
        Self { required: false, ..Self::required(name, takes) }
    }

    /// The same, held as the operator's [subject](clave_ir::Operator::subject). It must take a
    /// type.
    pub const fn as_subject(self) -> Self {
        self.kept_in(Home::Subject)
    }

    pub(crate) const fn kept_in(self, home: Home) -> Self {
        Self { home, ..self }
    }

    /// Moves `value`, which the property takes, into `operator`. Says whether it has a place there.
    pub(super) fn absorb(&self, value: Attr, operator: &mut Operator) -> bool {
        let index = || self.takes.index(value).unwrap_or_default();
        match self.home {
            Home::Kept | Home::Veto => return false,
            Home::Flags | Home::OptionalFlags => {
                let flags = self.takes.flags(value).unwrap_or_default();
                operator.flags |= flags;
                return self.home == Home::Flags || !flags.is_empty();
            }
            Home::Flag(flag) => operator.flags.set(flag, value.as_int() != Some(0)),
            Home::Predicate => operator.predicate = Some(self.predicates()[index()].0),
            Home::Align => {
                operator.align = value.as_int().and_then(|bytes| Align::new(bytes as u64))
            }
            Home::Ordering => operator.ordering = ORDERINGS[index()],
            Home::Subject => operator.subject = value.as_type().unwrap_or(Type::VOID),
            Home::LlvmSignature => {
                operator.subject = value.as_type().and_then(llvm_signature).unwrap_or(Type::VOID)
            }
            Home::Key(key) => *operator = operator.with_attribute(key, value),
        }
        true
    }

    /// The opposite of [`absorb`](Self::absorb). The default value is given only if it is to be
    /// `explicit`.
    #[inline]
    pub(super) fn extract(&self, operator: &Operator, explicit: bool) -> Option<Attr> {
        match self.home {
            Home::Kept | Home::Veto => None,
            Home::Flags | Home::OptionalFlags => {
                let known: Flags = self.takes.words().iter().map(|entry| entry.1).collect();
                let flags = operator.flags & known;
                let is_shown = !flags.is_empty() || explicit && self.home == Home::Flags;
                is_shown.then(|| self.takes.with_flags(flags))
            }
            Home::Flag(flag) if self.required => {
                Some(Attr::from(&Constant::bool(operator.flags.contains(flag))))
            }
            Home::Flag(flag) => operator.flags.contains(flag).then_some(Attr::UNIT),
            Home::Predicate => self
                .predicates()
                .iter()
                .position(|entry| Some(entry.0) == operator.predicate)
                .map(|at| self.takes.at(at)),
            Home::Align => Some(attributes::int(Type::I64, operator.align?.bytes() as i64)),
            Home::Ordering => {
                let index = ORDERINGS.iter().position(|&ordering| ordering == operator.ordering)?;
                (index > 0 || explicit || self.required).then(|| self.takes.at(index))
            }
            Home::Subject => Some(operator.subject.into()),
            Home::LlvmSignature => Some(llvm_function_type(operator.subject).into()),
            Home::Key(key) => operator.attributes.get(key),
        }
    }

    fn predicates(&self) -> &'static [(Predicate, &'static str)] {
        if self.takes.choices().len() == Predicate::INT.len() {
            &Predicate::INT
        } else {
            &Predicate::FLOAT
        }
    }
}
