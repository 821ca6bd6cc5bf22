//! What the author of a loop, or an earlier pass, has asked of it.
//!
//! Hints stand on the branches that close a loop, under `!llvm.loop`. A pass that ends a loop, or
//! makes another branch close it, must take them off or move them.

use clave_ir::{Attr, AttrKind, Attributes, Constant, Editor, Op, Operator, Type, key};

/// How the names of the hints start that ask for a loop to be changed.
const REQUESTS: [&str; 4] = [
    "llvm.loop.unroll.",
    "llvm.loop.vectorize.",
    "llvm.loop.interleave.",
    "llvm.loop.isvectorized",
];

/// How a loop is to be unrolled.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Unrolling {
    /// As far as it pays.
    #[default]
    Free,
    /// Not at all.
    Never,
    /// Even where it would not seem to pay.
    Eager,
    /// In full, if the number of rounds is known.
    Full,
    /// This many times.
    Times(u32),
}

/// The hints of one loop.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Hints {
    /// It ends, unless it has effects.
    pub must_progress: bool,
    pub unrolling: Unrolling,
    /// Unrolling must not need a loop for the rounds that are left over.
    pub forbids_remainder: bool,
    /// Whether it is to be vectorized, if that is not left to the costs.
    pub vectorize: Option<bool>,
    /// The number of lanes.
    pub width: Option<u32>,
    /// How many vectors one round is to work on.
    pub interleave: Option<u32>,
    /// The vectorizer has made it, or is done with it.
    pub is_vectorized: bool,
    /// Nothing is to move out of it.
    pub forbids_motion: bool,
}

impl Hints {
    /// The hints on `latch`.
    pub fn of(editor: &Editor, latch: Op) -> Self {
        let mut hints = Self::default();
        let mut only_forced = false;
        for hint in list(editor.operator(latch).attributes) {
            let Some(name) = hint.items().first().and_then(|name| name.as_name()) else { continue };
            let number = hint.items().get(1).and_then(|number| number.as_int());
            let count = number.and_then(|number| u32::try_from(number).ok()).filter(|&n| n > 0);
            match name.bytes().strip_prefix(b"llvm.").unwrap_or_default() {
                b"loop.mustprogress" => hints.must_progress = true,
                b"loop.unroll.disable" => hints.ask_for(Unrolling::Never),
                b"loop.unroll.enable" => hints.ask_for(Unrolling::Eager),
                b"loop.unroll.full" => hints.ask_for(Unrolling::Full),
                b"loop.unroll.count" => match count {
                    Some(1) => hints.ask_for(Unrolling::Never),
                    Some(count) => hints.ask_for(Unrolling::Times(count)),
                    None => {}
                },
                b"loop.unroll.runtime.disable" => hints.forbids_remainder = true,
                b"loop.vectorize.enable" => hints.vectorize = Some(number != Some(0)),
                b"loop.vectorize.width" => hints.width = count,
                b"loop.interleave.count" => hints.interleave = count,
                b"loop.isvectorized" => hints.is_vectorized = number != Some(0),
                b"loop.disable_nonforced" => only_forced = true,
                b"licm.disable" => hints.forbids_motion = true,
                _ => {}
            }
        }
        if only_forced && hints.unrolling == Unrolling::Free {
            hints.unrolling = Unrolling::Never;
        }
        if only_forced && hints.width.is_none() {
            hints.vectorize.get_or_insert(false);
        }
        hints
    }

    /// A refusal outweighs any other request.
    fn ask_for(&mut self, unrolling: Unrolling) {
        if self.unrolling != Unrolling::Never {
            self.unrolling = unrolling;
        }
    }
}

/// Takes the hints off `branch`, which closes their loop no more.
pub(crate) fn remove_hints(editor: &mut Editor, branch: Op) {
    let operator = *editor.operator(branch);
    let attributes = operator.attributes.filter(|name, _| !key::is_about_loop(name));
    editor.set_operator(branch, Operator { attributes, ..operator });
}

/// Gives `latch` the hints of `old`, in place of its own.
pub(crate) fn copy_hints(editor: &mut Editor, old: Op, latch: Op) {
    let source = editor.operator(old).attributes;
    remove_hints(editor, latch);
    let mut operator = *editor.operator(latch);
    if !source.has(key::LOOP) {
        return;
    }
    // The loop's identity goes with the source position, which another opaque attribute pins.
    if operator.attributes.entries().iter().any(|entry| entry.1.is_opaque()) {
        return set_hints(editor, latch, list(source));
    }
    for &(name, value) in source.entries().iter().filter(|entry| key::is_about_loop(entry.0)) {
        operator = operator.with_attribute(name, value);
    }
    editor.locate_like(latch, old);
    editor.set_operator(latch, operator);
}

/// Tells later passes, LLVM's too, that the loop of `latch` gains nothing from vectors or
/// unrolling.
pub(crate) fn mark_finished(editor: &mut Editor, latch: Op) {
    let is_request = |hint: &Attr| {
        let name = hint.items().first().and_then(|name| name.as_name());
        let name = name.map_or(&[][..], |name| name.bytes());
        REQUESTS.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
    };
    let mut hints = list(editor.operator(latch).attributes).to_vec();
    hints.retain(|hint| !is_request(hint));
    let yes = Attr::from(&Constant::integer(Type::I32, 1));
    hints.push(Attr::list(&[Attr::string("llvm.loop.isvectorized"), yes]));
    hints.push(Attr::list(&[Attr::string("llvm.loop.unroll.disable")]));
    set_hints(editor, latch, &hints);
}

fn set_hints(editor: &mut Editor, latch: Op, hints: &[Attr]) {
    remove_hints(editor, latch);
    let tagged = Attr::new(AttrKind::Tagged(key::LOOP, hints));
    editor.set_operator(latch, editor.operator(latch).with_attribute(key::LOOP, tagged));
}

fn list(attributes: Attributes) -> &'static [Attr] {
    attributes.get(key::LOOP_HINTS).or(attributes.get(key::LOOP)).map_or(&[], Attr::items)
}
