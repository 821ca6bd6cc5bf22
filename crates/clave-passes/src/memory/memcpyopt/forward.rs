//! Makes what reads a copy read the original.

use clave_ir::{
    Align, Attr, Constant, Editor, Effects, Flags, Name, Op, Operator, Symbol, Type, name,
};

use super::{Copies, WINDOW, keeps_type};
use crate::analysis::alias::{Location, Size, is_about_scopes};
use crate::analysis::pointer::known_alignment;
use crate::analysis::{Behavior, Intrinsic, Transfer};
use crate::memory::bits::is_plain_data;
use crate::memory::emit::{Emitter, Place};
use crate::memory::loads::held_value;
use crate::memory::sources::{Source, ops_before, sources_among};

/// The most bytes of a copy that may become a store.
const LARGEST_STORE: u64 = 16;

impl Copies<'_> {
    /// Removes `copy` if it copies nothing defined, or replaces it with a fill or a copy of the
    /// original.
    pub(super) fn forward_source(&mut self, editor: &mut Editor, copy: &Transfer) -> Option<Op> {
        let size = copy.size?;
        let Source::Transfer(earlier, offset) =
            self.writer(editor, copy.op, &self.source(editor, copy))?
        else {
            editor.discard(copy.op);
            return None;
        };
        let destination = Place::new(copy.destination, copy.align(editor, Transfer::DESTINATION));
        let original =
            Place::new(earlier.source, earlier.align(editor, Transfer::SOURCE)).plus(offset);
        let mut overlaps = false;
        if !earlier.fills() {
            let mut bytes = self.source(editor, &earlier);
            bytes.address.offset = bytes.address.offset.checked_add(offset as i64)?;
            bytes.size = Size::of(Some(size));
            if !self.stays_unchanged(editor, &earlier, copy.op, &bytes) {
                return None;
            }
            overlaps = self.alias.may_alias(editor, &bytes, &self.destination(editor, copy));
        }
        // The new call takes its callee from the earlier one, so it must fit that signature.
        if editor.type_of(earlier.destination) != editor.type_of(copy.destination) {
            return None;
        }
        let layout = self.environment.layout();
        let new = Emitter { editor, model: copy.op, layout }.transfer(
            &earlier,
            destination,
            original,
            size,
        );
        if overlaps {
            rename(editor, new, "memmove");
        }
        editor.discard(copy.op);
        Some(new)
    }

    /// Replaces a short `copy` with a store, if a load or store before it holds just its bytes.
    pub(super) fn store_known_value(&mut self, editor: &mut Editor, copy: &Transfer) -> Option<()> {
        let size = copy.size.filter(|&size| size <= LARGEST_STORE)?;
        let layout = self.environment.layout();
        let source = self.source(editor, copy);
        let before = ops_before(editor, copy.op).take(WINDOW / 8);
        let Source::Access(access, 0) =
            sources_among(editor, before, &source, &mut self.alias, self.environment).next()?
        else {
            return None;
        };
        let value = held_value(editor, access);
        let ty = editor.type_of(value);
        // One poison byte would have made all of a loaded value poison.
        let is_exact = editor.results(access).is_empty()
            || editor.operator(access).attributes.has(name!("!noundef"));
        if !is_exact || !is_plain_data(ty, layout) || layout.bit_size(ty) != Some(8 * size) {
            return None;
        }
        let destination = Place::new(copy.destination, copy.align(editor, Transfer::DESTINATION));
        Emitter { editor, model: copy.op, layout }.store(destination, value);
        editor.discard(copy.op);
        Some(())
    }

    /// Passes the original in place of each temporary copy that `call` only reads.
    pub(super) fn forward_arguments(&mut self, editor: &mut Editor, call: Op) {
        for index in 0..editor.as_call(call).map_or(0, |call| call.arguments.len()) {
            self.forward_argument(editor, call, index);
        }
    }

    fn forward_argument(&mut self, editor: &mut Editor, call: Op, index: usize) -> Option<()> {
        let argument = editor.operands(call)[index + 1];
        let (alloca, size) = self.slot(editor, argument)?;
        let behavior = Behavior::of_call(editor, call, self.environment);
        if behavior.captures(index) || behavior.access(index).contains(Effects::WRITE) {
            return None;
        }
        let temporary = Location::at(editor, argument, Size::of(Some(size)), self.environment);
        let Source::Transfer(copy, 0) = self.writer(editor, call, &temporary)? else { return None };
        if copy.fills() || editor.type_of(copy.source) != editor.type_of(argument) {
            return None;
        }
        if !behavior.untagged.contains(index) && !keeps_type(editor, &copy) {
            return None;
        }
        let original = self.source(editor, &copy);
        let promised = editor
            .operator(call)
            .attributes
            .of_argument(index)
            .get(name!("align"))
            .and_then(Attr::as_int);
        let needed =
            editor.operator(alloca).align.max(promised.and_then(|bytes| Align::new(bytes as u64)));
        let align = copy.align(editor, Transfer::SOURCE).max(known_alignment(
            editor,
            copy.source,
            self.environment,
        ));
        let changes_during_call = !behavior.copied.contains(index)
            && (self.alias.may_write(editor, call, &temporary)
                || self.alias.may_write(editor, call, &original));
        if Some(align) < needed
            || changes_during_call
            || !self.stays_unchanged(editor, &copy, call, &original)
        {
            return None;
        }
        let operator = *editor.operator(call);
        if operator.flags.contains(Flags::MUST_TAIL) {
            return None;
        }
        let attributes = operator.attributes.filter(|key, _| !is_about_scopes(key));
        editor.set_operator(
            call,
            Operator { flags: operator.flags - Flags::TAIL, attributes, ..operator },
        );
        editor.set_operand(call, index + 1, copy.source);
        Some(())
    }

    /// The transfer that last wrote all of `location` before `op`, or the fact that nothing has.
    fn writer(&mut self, editor: &Editor, op: Op, location: &Location) -> Option<Source> {
        let before = ops_before(editor, op).take(WINDOW);
        sources_among(editor, before, location, &mut self.alias, self.environment)
            .find(|source| !matches!(source, Source::Access(..)))
    }

    /// Whether `original` still holds at `op` what the earlier `copy` read there.
    fn stays_unchanged(
        &mut self,
        editor: &Editor,
        copy: &Transfer,
        op: Op,
        original: &Location,
    ) -> bool {
        let mut between = ops_before(editor, op).take_while(|&op| op != copy.op);
        (copy.intrinsic == Intrinsic::MemCopy || !self.alias.may_write(editor, copy.op, original))
            && !between.any(|op| self.alias.may_write(editor, op, original))
    }
}

/// Makes the copy `op` call the intrinsic `word`, for the same types.
pub(super) fn rename(editor: &mut Editor, op: Op, word: &str) {
    let &[_, destination, source, length, _] = editor.operands(op) else { return };
    let space = |pointer| editor.type_of(pointer).address_space().unwrap_or(0);
    let width = Type::int_width(editor.type_of(length)).unwrap_or(0);
    let name =
        Name::new(format!("llvm.{word}.p{}.p{}.i{width}", space(destination), space(source)));
    let callee = editor.constant(Constant::symbol(Symbol::external(name)));
    editor.set_operand(op, 0, callee);
}
