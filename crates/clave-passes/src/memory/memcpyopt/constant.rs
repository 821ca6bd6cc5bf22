//! Reads a constant in place of a slot that only ever holds a copy of it, as `TABLE[index]` does in
//! Rust, and a local array with an initializer in C.

use clave_ir::{Constant, ConstantKind, Editor, Effects, Op, key};

use super::{Copies, forget_distinctions};
use crate::analysis::Transfer;
use crate::analysis::alias::AliasAnalysis;
use crate::analysis::pointer::{Address, Base, is_dereferenceable};

impl Copies<'_> {
    pub(super) fn read_constant_in_place(
        &mut self,
        editor: &mut Editor,
        copy: &Transfer,
    ) -> Option<()> {
        let environment = self.environment;
        editor.as_constant(copy.source)?;
        let Base::Symbol(global) = Address::of(editor, copy.source, environment.layout()).base
        else {
            return None;
        };
        let (alloca, uses) = self.temporary(editor, copy.destination, copy.size)?;
        let is_other_write =
            |&(op, effects): &(Op, Effects)| op != copy.op && effects.contains(Effects::WRITE);
        if uses.is_address_observed || uses.accesses.iter().any(is_other_write) {
            return None;
        }
        let align = editor.operator(alloca).align?;
        if editor.type_of(copy.source) != editor.type_of(copy.destination)
            || !is_dereferenceable(editor, copy.source, copy.size?, align, environment)
            || environment.declaration(global)?.operator.attributes.has(key::THREAD_LOCAL)
        {
            return None;
        }
        // A read that comes before the copy finds undefined bytes, and poison would be worse.
        if !is_free_of_poison(environment.initializer(global)?) {
            return None;
        }
        forget_distinctions(editor, &uses);
        for op in uses.markers.into_iter().chain([copy.op]) {
            editor.discard(op);
        }
        editor.replace_with_value(alloca, copy.source);
        self.alias = AliasAnalysis::new(environment);
        Some(())
    }
}

fn is_free_of_poison(constant: &Constant) -> bool {
    match &constant.kind {
        ConstantKind::Aggregate(members) => members.iter().all(is_free_of_poison),
        ConstantKind::Splat(lane) => is_free_of_poison(lane),
        ConstantKind::Expression(expression) => expression.operands.iter().all(is_free_of_poison),
        kind => !matches!(kind, ConstantKind::Poison),
    }
}
