//! Stretches of memory.

use clave_ir::{Attr, Body, DataLayout, Editor, Op, Value, key, name};

use super::AccessScopes;
use crate::Environment;
use crate::analysis::pointer::{Address, Base, Extension, Object, parameter_index};

/// How far a [`Location`] extends.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Size {
    /// This many bytes, or elements of a buffer.
    Exact(u32),
    /// An unknown distance onwards.
    Onwards,
    /// Anywhere in the object.
    Anywhere,
}

impl Size {
    /// The size of `bytes`, which may be unknown.
    pub fn of(bytes: Option<u64>) -> Self {
        bytes.and_then(|bytes| bytes.try_into().ok()).map_or(Self::Onwards, Self::Exact)
    }

    /// The size, if it is known.
    #[inline]
    pub fn exact(self) -> Option<i64> {
        if let Self::Exact(size) = self { Some(size.into()) } else { None }
    }
}

/// A stretch of memory, with all that is needed to compare it with another.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Location {
    /// Where it starts.
    pub address: Address,
    /// How far it extends.
    pub size: Size,
    /// What it lies in.
    pub object: Object,
    /// The tag for type-based alias analysis.
    pub tag: Option<Attr>,
    /// What inlined `noalias` parameters say of it.
    pub scopes: AccessScopes,
    /// Whether nothing changes it while the function runs.
    pub invariant: bool,
}

impl Location {
    /// The memory at `address`.
    pub fn new(
        editor: &Editor,
        address: Address,
        size: Size,
        environment: &dyn Environment,
    ) -> Self {
        let object = Object::of(editor, address.base, environment);
        let invariant = match object {
            Object::Constant(_) => true,
            Object::Exclusive(parameter) => {
                parameter_index(editor, parameter).is_some_and(|index| {
                    let attributes = editor.operator(editor.root()).attributes.of_argument(index);
                    attributes.has(name!("readonly")) && attributes.has(name!("noalias"))
                })
            }
            _ => false,
        };
        Self { address, size, object, tag: None, scopes: AccessScopes::default(), invariant }
    }

    /// The memory that `pointer` points to.
    pub fn at(editor: &Editor, pointer: Value, size: Size, environment: &dyn Environment) -> Self {
        Self::new(editor, Address::of(editor, pointer, environment.layout()), size, environment)
    }

    /// What `op` accesses, if it is a load or store.
    pub fn of(editor: &Editor, op: Op, environment: &dyn Environment) -> Option<Self> {
        let access = editor.as_access(op)?;
        if !editor.type_of(access.address).is_pointer() {
            return Some(match Address::of_element(editor, access.address, access.indices) {
                Some(address) => Self::new(editor, address, Size::Exact(1), environment),
                None => Self::new(
                    editor,
                    Address::at(Base::Value(access.address)),
                    Size::Anywhere,
                    environment,
                ),
            });
        }
        let size = Size::of(environment.layout().store_size(access.ty));
        let location = Self::at(editor, access.address, size, environment);
        let attributes = editor.operator(op).attributes;
        let is_promised =
            location.object.local().is_none() && attributes.has(name!("!invariant.load"));
        let invariant = location.invariant || is_promised && access.stored.is_none();
        Some(Self {
            tag: attributes.get(key::TBAA),
            scopes: AccessScopes::of(editor, op),
            invariant,
            ..location
        })
    }

    /// Where `inner` starts in this location, if it is certain to lie wholly inside.
    #[inline]
    pub fn position_of(&self, inner: &Self) -> Option<u64> {
        let start = inner.address.distance_from(&self.address)?;
        (start >= 0 && start <= self.size.exact()? - inner.size.exact()?).then_some(start as u64)
    }

    /// Whether it may be the C library's `errno`, which is an `int` of its own.
    pub(super) fn may_be_errno(&self) -> bool {
        self.object.local().is_none() && self.size.exact().is_none_or(|size| size <= 4)
    }

    /// Whether the offsets alone show that two locations with one base do not overlap.
    pub(super) fn is_beside(&self, other: &Self, body: &Body, layout: DataLayout) -> bool {
        if self.size == Size::Anywhere || other.size == Size::Anywhere {
            return false;
        }
        let distance = other.address.offset.wrapping_sub(self.address.offset);
        let size = self.size.exact();
        let other_size = other.size.exact();
        let before = size.is_some_and(|size| distance >= size);
        let after = other_size.is_some_and(|size| distance <= -size);
        if self.address.terms == other.address.terms {
            return before || after;
        }
        if before && self.address.constant().is_some() && only_grows(body, &other.address, layout)
            || after
                && other.address.constant().is_some()
                && only_grows(body, &self.address, layout)
        {
            return true;
        }
        // The variables move the two apart by multiples of a power of two, which wrapping
        // preserves.
        let unshared = |one: Address, two: Address| {
            one.terms
                .into_iter()
                .filter(move |term| !two.terms.contains(term))
                .flatten()
                .map(|term| term.scale)
        };
        let scales =
            unshared(self.address, other.address).chain(unshared(other.address, self.address));
        let period = 1i64 << scales.fold(1 << 12, |bits, scale| bits | scale).trailing_zeros();
        let phase = distance.rem_euclid(period);
        size.zip(other_size)
            .is_some_and(|(size, other_size)| size <= phase && phase + other_size <= period)
    }
}

/// Whether the variables of `address` are never negative, and too small to wrap around.
fn only_grows(body: &Body, address: &Address, layout: DataLayout) -> bool {
    let space = address.values().next().and_then(|base| body.type_of(base).address_space());
    let room = layout.index_width(space.unwrap_or(0)).saturating_sub(4);
    address.terms().all(|term| {
        let fits = |width: u32| width + term.scale.ilog2() < room;
        term.extension == Extension::Unsigned
            && term.scale > 0
            && body.type_of(term.value).int_width().is_some_and(fits)
    })
}
