//! Why an operation was not lowered.
//!
//! The reason is an attribute of the operation, so it is cached with the body. It becomes an error
//! only if the operation is still there when LLVM IR or machine code is to be written.

use super::Emitter;
use crate::{Attr, Body, Diagnostic, Name, Op, Opcode, Operator, name};

fn refusal_key() -> Name {
    name!("$refusal")
}

impl Operator {
    /// This operator, marked as one that LLVM IR cannot express. The first `reason` counts.
    pub fn refused(self, reason: &str) -> Self {
        if self.is_refused() {
            self
        } else {
            self.with_attribute(refusal_key(), Attr::text(reason))
        }
    }

    /// Whether it is [refused](Self::refused).
    pub fn is_refused(&self) -> bool {
        self.attributes.has(refusal_key())
    }
}

impl Emitter<'_> {
    /// Leaves the operation as it is, and notes why for the user, as in "its layout is not
    /// strided".
    pub fn refuse(&mut self, reason: &str) {
        let op = self.op;
        let operator = self.operator(op).refused(reason);
        self.set_operator(op, operator);
    }
}

/// The error for the first operation of a lowered `body` that LLVM IR cannot express.
pub fn refusal(body: &Body) -> Option<Diagnostic> {
    let mut first_cast = None;
    for op in std::iter::once(body.root()).chain(body.all_ops()) {
        let operator = body.operator(op);
        if let Some(reason) = operator.attributes.get(refusal_key()).and_then(Attr::as_name) {
            return Some(error(body, op, &reason.text()));
        }
        let is_dissolved = operator.opcode == Opcode::Module && body.entry().is_none();
        if !operator.opcode.info().llvm.is_empty() || is_dissolved {
            continue;
        }
        // Casts stand around whatever else stays, and that is to blame.
        if operator.opcode.name() != name!("builtin.unrealized_conversion_cast") {
            return Some(error(body, op, "there is no lowering for it"));
        }
        first_cast = first_cast.or(Some(op));
    }
    Some(error(body, first_cast?, "it converts between types that do not lower to the same"))
}

fn error(body: &Body, op: Op, reason: &str) -> Diagnostic {
    let opcode = body.opcode(op);
    // The name of a built-in opcode may not be the one that the user wrote.
    let subject = match opcode {
        Opcode::Dialect(_) => format!("`{}`", opcode.name()),
        _ => "this".to_owned(),
    };
    Diagnostic::error("clave::lowering", format!("{subject} cannot be lowered: {reason}"))
        .at(op, "here")
        .help("lower it with another tool first, or write MLIR with `--emit mlir`")
}
