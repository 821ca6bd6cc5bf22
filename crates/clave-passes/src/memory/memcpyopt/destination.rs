//! Builds a value in the destination of a copy, and not in a temporary (the call-slot optimization,
//! for any writers).
//!
//! The temporary's whole life must lie in straight code before the copy. The destination is then
//! written early, so that code must not touch it, and nobody may see it if that code is left by
//! another way.

use clave_ir::{Align, Editor, Effects, Flags, Op, Opcode, Position, Value, name};

use super::lifetime::{is_dead_before, marker_of};
use super::{Copies, WINDOW, keeps_type, stand_in_for};
use crate::analysis::alias::Location;
use crate::analysis::pointer::{Base, Object, is_dereferenceable, parameter_index};
use crate::analysis::{Intrinsic, Transfer, effects};
use crate::memory::emit::{Emitter, Place};
use crate::memory::private::PrivateObject;
use crate::memory::sources::ops_before;

impl Copies<'_> {
    pub(super) fn build_in_place(&mut self, editor: &mut Editor, copy: &Transfer) -> Option<()> {
        let destination = self.destination(editor, copy);
        let Base::Value(object) = destination.address.base else { return None };
        let offset = u64::try_from(destination.address.constant()?).ok()?;
        if object == copy.source || editor.type_of(object) != editor.type_of(copy.source) {
            return None;
        }
        let (alloca, uses) = self.temporary(editor, copy.source, copy.size)?;
        let align = editor.operator(alloca).align?;
        let slot = self.slot(editor, object).map(|slot| slot.0);
        let is_suitable = |align| {
            is_dereferenceable(
                editor,
                copy.destination,
                copy.size.unwrap_or(0),
                align,
                self.environment,
            )
        };
        let has_room = match slot {
            Some(_) => is_suitable(Align::ONE) && align.at_offset(offset) == align,
            None => is_suitable(align) && is_writable_parameter(editor, destination.object),
        };
        if !has_room {
            return None;
        }
        if uses.is_tagged_elsewhere && !keeps_type(editor, copy) {
            return None;
        }
        // A callee may compare the temporary's address with one that it is given, or that an
        // earlier call saved.
        if uses.is_address_observed && !self.is_address_unseen(editor, copy, object) {
            return None;
        }
        let first = self.first_access(editor, copy, alloca, &uses)?;
        let late_start = self.check_window(editor, copy, first, object, &destination)?;

        if let Some(marker) = late_start {
            editor.place(marker, Position::Before(first));
        }
        if let Some(slot) = slot {
            stand_in_for(editor, slot, alloca);
        }
        let place = Place::new(object, Align::ONE).plus(offset);
        let pointer =
            Emitter { editor, model: alloca, layout: self.environment.layout() }.pointer(place);
        self.replace_slot(editor, copy, (alloca, uses), object, pointer);
        Some(())
    }

    /// Whether `object` is a slot that comes to life in the straight code before `copy`, and shows
    /// its address to nothing there.
    fn is_address_unseen(&self, editor: &Editor, copy: &Transfer, object: Value) -> bool {
        let may_be_object = |&value: &Value| {
            editor.type_of(value).is_pointer() && {
                let found = Object::of(editor, Base::Value(value), self.environment);
                found == Object::Slot(object) || found == Object::Unknown
            }
        };
        for op in ops_before(editor, copy.op).take(WINDOW) {
            if editor.defining_op(object) == Some(op) {
                return editor.opcode(op) == Opcode::Alloca;
            }
            if marker_of(editor, op, object) == Some(Intrinsic::LifetimeStart) {
                return is_dead_before(editor, op, object);
            }
            let shown = match editor.opcode(op) {
                Opcode::GetElementPtr | Opcode::Load => &[],
                Opcode::Store => &editor.operands(op)[..1],
                _ => editor.operands(op),
            };
            if shown.iter().any(may_be_object) {
                return false;
            }
        }
        false
    }

    /// The first access to the temporary, if all lie in the straight code before `copy` and none
    /// sees an older value.
    fn first_access(
        &self,
        editor: &Editor,
        copy: &Transfer,
        alloca: Op,
        uses: &PrivateObject,
    ) -> Option<Op> {
        let mut before = ops_before(editor, copy.op).take(WINDOW);
        let mut accesses = before
            .by_ref()
            .take_while(|op| !uses.markers.contains(op))
            .filter(|&op| uses.access(op).is_some());
        let first = accesses.nth(uses.accesses.len().checked_sub(2)?)?;
        let is_result =
            |index| editor.operator(first).attributes.of_argument(index).has(name!("sret"));
        let initializes = editor
            .as_call(first)
            .is_some_and(|call| call.arguments.first() == Some(&copy.source) && is_result(0));
        let is_fresh = initializes || before.any(|op| op == alloca || uses.markers.contains(&op));
        let is_tail_call =
            |op: Op| editor.operator(op).flags.intersects(Flags::TAIL | Flags::MUST_TAIL);
        (is_fresh && !uses.accesses.iter().any(|access| is_tail_call(access.0))).then_some(first)
    }

    /// Succeeds if `destination` may be written from `first` on. Gives the start of its lifetime,
    /// if that comes later.
    fn check_window(
        &mut self,
        editor: &Editor,
        copy: &Transfer,
        first: Op,
        object: Value,
        destination: &Location,
    ) -> Option<Option<Op>> {
        let is_lost_on_unwind = parameter_index(editor, object).is_none_or(|index| {
            editor
                .operator(editor.root())
                .attributes
                .of_argument(index)
                .has(name!("dead_on_unwind"))
        });
        let mut late_start = None;
        let mut must_be_undefined = false;
        let mut is_before_first = false;
        for op in ops_before(editor, copy.op).take(WINDOW) {
            let is_start = marker_of(editor, op, object) == Some(Intrinsic::LifetimeStart);
            if is_before_first && (is_start || editor.defining_op(object) == Some(op)) {
                return Some(None);
            }
            if is_start && late_start.is_none() && is_dead_before(editor, op, object) {
                late_start = Some(op);
            } else if late_start.is_some() {
                // Nothing can reach a dead slot, but its last life must have ended before the new
                // one starts.
                if marker_of(editor, op, object).is_some() {
                    return None;
                }
            } else if self.alias.may_write(editor, op, destination)
                || !is_before_first && self.alias.may_read(editor, op, destination)
            {
                return None;
            } else {
                must_be_undefined |= editor.edges(op).len() > 1
                    || !is_lost_on_unwind
                        && effects(editor, op, self.environment)
                            .intersects(Effects::UNWIND | Effects::DIVERGE);
            }
            is_before_first |= op == first;
            if is_before_first && (late_start.is_some() || !must_be_undefined) {
                return Some(late_start);
            }
        }
        None
    }
}

fn is_writable_parameter(editor: &Editor, object: Object) -> bool {
    let Object::Exclusive(parameter) = object else { return false };
    parameter_index(editor, parameter).is_some_and(|index| {
        let attributes = editor.operator(editor.root()).attributes.of_argument(index);
        attributes.has(name!("writable")) || attributes.has(name!("byval"))
    })
}
