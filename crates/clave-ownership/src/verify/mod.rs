//! The ownership verifier.
//!
//! It first checks each operand against its constraint. If all hold, it checks lifetimes in time
//! that is near-linear in the size of the function. Only for the few faults that it reports does it
//! search the graph, to find what to label.

mod lifetimes;
mod operands;
mod paths;

use clave_ir::verify::Verifier;
pub use operands::verify_conventions;

use crate::analysis::{Flow, Lifetimes};
use crate::types::is_opaque;
use crate::{has_type, uses_ownership};

/// Reports each breach of the rules of ownership. The body must have passed the IR's own verifier.
///
/// A type parameter counts as owned. A body that applies a generic type is left to be checked once
/// it is specialized.
pub fn verify(verifier: &mut Verifier<'_>) {
    let body = verifier.body;
    if !uses_ownership(body) || has_type(body, is_opaque) {
        return;
    }
    operands::check_payloads(verifier);
    let mut flow = Flow::new(body);
    flow.misuses.sort_by_key(|misuse| misuse.op());
    for &misuse in &flow.misuses {
        if !verifier.has_enough() {
            verifier.report(operands::explain(verifier, misuse));
        }
    }
    if verifier.is_clean() {
        let analysis = Lifetimes::new(body, flow);
        for &fault in &analysis.faults {
            verifier.report(lifetimes::explain(verifier, &analysis, fault));
        }
    }
}
