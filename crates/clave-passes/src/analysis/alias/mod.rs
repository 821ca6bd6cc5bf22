//! Alias analysis: whether two stretches of memory may overlap, and what an operation may read or
//! write.
//!
//! It uses the identity of allocations, offsets from a common base, the escapes of local objects,
//! `noalias` and its scopes, constant globals and type tags. Take a [`Location`] or [`Footprint`]
//! once and compare it many times: comparing is cheap.
//!
//! Offsets are compared as if each value in the two addresses stood for one and the same run-time
//! value. To compare across the iterations of a loop, at least one address must be made of values
//! from outside it, or have [`Size::Anywhere`].

mod calls;
mod escapes;
mod location;
mod scopes;
mod types;

pub use calls::argument_escape;
use clave_ir::{
    AtomicOrdering, Attr, Block, Body, DataLayout, DominatorTree, Editor, Effects, Name, Op,
    Opcode, Traits, Value, key, name,
};
pub use escapes::Escape;
use escapes::Escapes;
pub use location::{Location, Size};
use rustc_hash::FxHashMap;
pub use scopes::AccessScopes;

use super::pointer::{Base, Object};
use super::{Behavior, Components, Facts, effects};
use crate::Environment;

/// Whether `key` sets an access apart from those of other scopes. It holds only
/// where it stands.
pub fn is_about_scopes(key: Name) -> bool {
    key == AccessScopes::key() || key == name!("!alias.scope") || key == name!("!noalias")
}

/// Whether `op` says what type of thing it accesses.
pub fn has_type_tag(body: &Body, op: Op) -> bool {
    let attributes = body.operator(op).attributes;
    attributes.has(key::TBAA) || attributes.has(name!("!tbaa.struct"))
}

/// The memory that one operation may read, or may write.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// [`Effects::READ`] or [`Effects::WRITE`].
    mode: Effects,
    area: Area,
    /// Where the operation stands.
    block: Option<Block>,
}

#[derive(Clone, Copy, Debug)]
enum Area {
    At(Location),
    /// What a call reaches through its arguments, and perhaps all that the rest of the program can
    /// reach.
    Call(Op, Behavior),
    Everything,
}

impl Footprint {
    /// The one location that it consists of.
    #[inline]
    pub fn location(&self) -> Option<&Location> {
        if let Area::At(location) = &self.area { Some(location) } else { None }
    }
}

/// Answers questions about the memory of one body. It stays right while an edit lets no further
/// pointer escape.
pub struct AliasAnalysis<'a> {
    environment: &'a dyn Environment,
    layout: DataLayout,
    escapes: Escapes,
    tags: FxHashMap<(Attr, Attr), bool>,
}

impl<'a> AliasAnalysis<'a> {
    /// An analysis that knows nothing yet. Making one costs nothing.
    pub fn new(environment: &'a dyn Environment) -> Self {
        Self {
            environment,
            layout: environment.layout(),
            escapes: Escapes::default(),
            tags: FxHashMap::default(),
        }
    }

    /// An analysis that also knows where an object has not escaped yet. While it is used, the graph
    /// may change only by splitting edges, and no operation may move to an earlier block.
    pub fn with_order(
        editor: &Editor,
        dominators: &DominatorTree,
        environment: &'a dyn Environment,
    ) -> Self {
        let mut analysis = Self::new(environment);
        // A second return closes a cycle that has no edge.
        let returns_twice =
            |op| Behavior::of_call(editor, op, environment).facts.contains(Facts::RETURNS_TWICE);
        if dominators.reverse_postorder().len() > 2
            && editor.region_count() == 1
            && !editor.all_ops().any(|op| editor.opcode(op).is(Traits::CALL) && returns_twice(op))
        {
            analysis.escapes.components = Some(Components::new(dominators));
        }
        analysis
    }

    /// Whether `op` may change or free the memory at `location`, or must stay ordered with accesses
    /// to it.
    pub fn may_write(&mut self, editor: &Editor, op: Op, location: &Location) -> bool {
        self.writes(editor, op).is_some_and(|footprint| self.touches(editor, &footprint, location))
    }

    /// Whether `op` may read the memory at `location`.
    pub fn may_read(&mut self, editor: &Editor, op: Op, location: &Location) -> bool {
        self.reads(editor, op).is_some_and(|footprint| self.touches(editor, &footprint, location))
    }

    /// What `op` may write, if anything. The start and end of a lifetime count as writes.
    #[inline]
    pub fn writes(&self, editor: &Editor, op: Op) -> Option<Footprint> {
        self.footprint(editor, op, Effects::WRITE)
    }

    /// What `op` may read, if anything.
    #[inline]
    pub fn reads(&self, editor: &Editor, op: Op) -> Option<Footprint> {
        self.footprint(editor, op, Effects::READ)
    }

    /// Whether `footprint` may include some of `location`.
    #[inline]
    pub fn touches(&mut self, editor: &Editor, footprint: &Footprint, location: &Location) -> bool {
        if location.invariant && footprint.mode == Effects::WRITE {
            return false;
        }
        match footprint.area {
            Area::At(ref other) => {
                self.may_alias(editor, other, location)
                    && !self.is_out_of_reach(editor, location.object, other.object, footprint.block)
            }
            Area::Call(op, ref behavior) => {
                behavior.memory.other.contains(footprint.mode)
                    && self.is_shared(editor, location.object, footprint.mode)
                    && !self.is_still_private(editor, location.object, footprint.block)
                    || behavior.memory.errno.contains(footprint.mode) && location.may_be_errno()
                    || self.is_passed(editor, op, behavior, location.object, footprint)
            }
            Area::Everything => true,
        }
    }

    /// Whether two locations may overlap.
    pub fn may_alias(&mut self, editor: &Editor, first: &Location, second: &Location) -> bool {
        if first.address.base == second.address.base {
            if first.is_beside(second, editor, self.layout) {
                return false;
            }
            // Type punning through one pointer is common, and is honoured even where the language
            // forbids it.
            if first.address.terms == second.address.terms {
                return true;
            }
        } else if first.scopes.exclude(second.scopes)
            || self.are_distinct(editor, first.object, second.object)
        {
            return false;
        }
        first.tag.zip(second.tag).is_none_or(|tags| {
            tags.0 == tags.1
                || *self.tags.entry(tags).or_insert_with(|| types::tags_may_alias(tags.0, tags.1))
        })
    }

    /// What the rest of the program can do to `object`.
    pub fn escape(&mut self, editor: &Editor, object: Object) -> Escape {
        object
            .local()
            .map_or(Escape::Full, |local| self.escapes.of(editor, local, self.environment).escape)
    }

    /// Takes note that uses of the local object `absorbed` are about to become uses of `object`.
    pub fn merge_objects(&mut self, editor: &Editor, object: Value, absorbed: Value) {
        self.escapes.merge(editor, object, absorbed, self.environment);
    }

    fn footprint(&self, editor: &Editor, op: Op, mode: Effects) -> Option<Footprint> {
        let operator = editor.operator(op);
        let area = match operator.opcode {
            _ if operator.ordering > AtomicOrdering::Monotonic => Area::Everything,
            Opcode::Load | Opcode::Store | Opcode::MemRefLoad | Opcode::MemRefStore => {
                if operator.is_plain() && !operator.opcode.info().effects.contains(mode) {
                    return None;
                }
                Area::At(Location::of(editor, op, self.environment)?)
            }
            Opcode::AtomicRmw | Opcode::MemRefDealloc => Area::At(Location::at(
                editor,
                editor.operands(op)[0],
                Size::Anywhere,
                self.environment,
            )),
            Opcode::LandingPad => return None,
            opcode if opcode.is(Traits::CALL) => calls::area(editor, op, mode, self.environment)?,
            _ if effects(editor, op, self.environment).contains(mode) => Area::Everything,
            _ => return None,
        };
        Some(Footprint { mode, area, block: editor.block_of(op) })
    }

    fn are_distinct(&mut self, editor: &Editor, first: Object, second: Object) -> bool {
        if first.is_identified() && second.is_identified() {
            return first != second;
        }
        let (local, other) = match (first.local(), second.local()) {
            (Some(local), _) => (local, second),
            (_, Some(local)) => (local, first),
            _ => return false,
        };
        matches!(other, Object::Parameter(_)) || {
            let spread = self.escapes.of(editor, local, self.environment);
            spread.escape == Escape::None && !(spread.obscured && other == Object::Unknown)
        }
    }

    /// Whether `object` is local, and has not escaped by the end of `block`.
    fn is_still_private(&mut self, editor: &Editor, object: Object, block: Option<Block>) -> bool {
        let now = self.escapes.components.as_ref().and_then(|components| components.number(block?));
        let (Some(now), Some(local)) = (now, object.local()) else { return false };
        self.escapes.of(editor, local, self.environment).first_escape > now
    }

    /// Whether a pointer into `used` that is at hand in `block` cannot point into `object`, which
    /// escapes only later.
    fn is_out_of_reach(
        &mut self,
        editor: &Editor,
        object: Object,
        used: Object,
        block: Option<Block>,
    ) -> bool {
        let Some(local) = object.local() else { return false };
        !used.is_identified()
            && self.is_still_private(editor, object, block)
            && (used != Object::Unknown
                || !self.escapes.of(editor, local, self.environment).obscured)
    }

    fn is_shared(&mut self, editor: &Editor, object: Object, mode: Effects) -> bool {
        self.escape(editor, object)
            > if mode == Effects::WRITE { Escape::ReadOnly } else { Escape::None }
    }

    /// Whether the call `op` may reach `object` through an argument.
    fn is_passed(
        &mut self,
        editor: &Editor,
        op: Op,
        behavior: &Behavior,
        object: Object,
        footprint: &Footprint,
    ) -> bool {
        editor.operands(op).iter().skip(1).enumerate().any(|(index, &argument)| {
            if !editor.type_of(argument).scalar().is_pointer()
                || !behavior.access(index).contains(footprint.mode)
            {
                return false;
            }
            let passed = Object::of(editor, Base::Value(argument), self.environment);
            !self.are_distinct(editor, passed, object)
                && !self.is_out_of_reach(editor, object, passed, footprint.block)
        })
    }
}
