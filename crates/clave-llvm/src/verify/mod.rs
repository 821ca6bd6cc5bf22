//! LLVM's own rules, beyond those that every body keeps.
//!
//! They run only on a body that keeps the common rules, so each operation has the operands and
//! edges of its opcode. Metadata with an identity is opaque here, and the tables check it.

mod assembly;
mod attributes;
mod bundles;
mod calls;
mod constants;
mod exceptions;
mod instructions;
mod intrinsics;
mod metadata;
mod signatures;
mod subject;
mod symbols;
mod tbaa;
mod types;
mod vectors;

use clave_ir::verify::{Check, Verifier};
use clave_ir::{Attributes, Traits, Type};
use rustc_hash::FxHashSet;

use self::constants::Constants;
use self::exceptions::Exceptions;
pub(crate) use self::signatures::misspelling;
use self::subject::Subject;

/// Reports what LLVM would refuse in an item.
pub(crate) fn verify(verifier: &mut Verifier<'_>) {
    let body = verifier.body;
    let mut sweep = Sweep { constants: Constants::new(verifier), ..Sweep::default() };
    let root = Subject::new(verifier, body.root());
    let check = sweep.check_root(root);
    verifier.record(check);
    for op in body.all_ops() {
        let check = sweep.check(Subject::new(verifier, op));
        verifier.record(check);
        if verifier.has_enough() {
            return;
        }
    }
    if verifier.is_clean() {
        let check = sweep.check_whole(verifier);
        verifier.record(check);
    }
}

/// What is carried from one operation of a function to the next.
#[derive(Default)]
struct Sweep {
    constants: Constants,
    exceptions: Exceptions,
    /// The attributes that have been found right for a signature or an accessed type. Most repeat
    /// many times.
    checked: FxHashSet<(Attributes, Type)>,
}

impl Sweep {
    fn check_root(&mut self, root: Subject<'_>) -> Check {
        symbols::check(root)?;
        self.constants.check(root)?;
        metadata::check(root)
    }

    /// The rules that need every operation to be right by itself.
    fn check_whole(&mut self, verifier: &Verifier<'_>) -> Check {
        self.exceptions.check_unwinding(verifier)?;
        instructions::check_error_slots(verifier)
    }

    fn check(&mut self, subject: Subject<'_>) -> Check {
        let operator = subject.operator();
        self.constants.check(subject)?;
        instructions::check(subject)?;
        self.exceptions.check(subject)?;
        if let Some(call) = subject.body.as_call(subject.op) {
            let is_fixed = call.arguments.len() == operator.subject.parameters().len();
            if !is_fixed || self.checked.insert((operator.attributes, operator.subject)) {
                attributes::check_call(subject, &call)?;
            }
            calls::check(subject, &call)?;
        }
        let is_known = match subject.body.as_access(subject.op) {
            _ if operator.attributes.is_empty() => true,
            Some(access) if access.stored.is_none() => {
                !self.checked.insert((operator.attributes, access.ty))
            }
            Some(_) => !self.checked.insert((operator.attributes, Type::VOID)),
            None => false,
        };
        if !is_known {
            metadata::check(subject)?;
        }
        if operator.opcode.is(Traits::TERMINATOR) {
            instructions::check_block(subject)
        } else {
            Ok(())
        }
    }
}
