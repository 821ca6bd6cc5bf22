//! `deco.target` and `deco.target_intrinsic`: what a target picks.

use clave_ir::{Declaration, Name};

use crate::kind::{Kind, string};
use crate::kinds::{TARGET, TARGET_INTRINSIC};

/// A target triple.
#[derive(Clone, Copy)]
pub struct Target<'a>(pub &'a str);

/// How well a definition suits a target, from the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Fit {
    /// It is only for other targets.
    Foreign,
    /// It names no target.
    Untargeted,
    /// It names this many components of the target's triple.
    Named(usize),
}

impl Target<'_> {
    /// How well the definition with this header suits.
    pub fn fit(self, header: &Declaration) -> Fit {
        decorations(header, &TARGET)
            .map(|operands| self.fit_pattern(&operands))
            .max()
            .unwrap_or(Fit::Untargeted)
    }

    /// The target's own function that stands for the one with this header.
    pub fn intrinsic(self, header: &Declaration) -> Option<Name> {
        let choices = decorations(header, &TARGET_INTRINSIC)
            .filter_map(|operands| Some((self.fit_pattern(&operands), *operands.get(1)?)));
        choices
            .filter(|choice| choice.0 != Fit::Foreign)
            .max_by_key(|choice| (choice.0, choice.1.bytes()))
            .map(|choice| choice.1)
    }

    /// A pattern such as `wasm32` or `x86_64-linux` fits if the triple has each of its components.
    fn fit_pattern(self, operands: &[Name]) -> Fit {
        let pattern = operands.first().map(|pattern| pattern.text()).unwrap_or_default();
        let wanted = || pattern.split('-').filter(|&component| component != "unknown");
        let is_present = |component| self.0.split('-').any(|present| present == component);
        if wanted().all(is_present) { Fit::Named(wanted().count()) } else { Fit::Foreign }
    }
}

/// The patterns of the targets that the definition with this header is for, sorted.
pub fn target_patterns(header: &Declaration) -> Vec<Name> {
    let mut patterns: Vec<_> = decorations(header, &TARGET).flatten().collect();
    patterns.sort_by_key(|pattern| pattern.bytes());
    patterns
}

/// Whether the target decides if this header's definition is the one that its uses mean.
pub fn depends_on_target(header: &Declaration) -> bool {
    decorations(header, &TARGET).chain(decorations(header, &TARGET_INTRINSIC)).next().is_some()
}

/// The string operands of each decoration of one kind.
fn decorations(header: &Declaration, kind: &'static Kind) -> impl Iterator<Item = Vec<Name>> {
    let entries = header
        .decorations
        .entries()
        .iter()
        .filter(|entry| entry.0.bytes() == kind.info.mlir.as_bytes());
    entries.map(|entry| {
        entry.1.items().iter().filter_map(|operand| string(operand.as_constant()?)).collect()
    })
}
