//! Inlines the calls that are marked `alwaysinline`, or whose callees are.
//!
//! It copies each callee as it was read, and goes on with the calls in the copy. A call stays if it
//! closes a cycle of such functions, if it cannot be inlined, or once the caller has outgrown all
//! reason.

use clave_ir::{Editor, Op, Stage, Symbol, Traits};
use rustc_hash::FxHashMap;

use super::inlining::{Site, inline_call};
use crate::Environment;
use crate::analysis::{DEEPEST_NESTING, Facts, is_inlinable};

/// The number of operations that inlining may add to one function. Nested calls can double it at
/// each level.
const GROWTH_BUDGET: usize = 1 << 20;

/// Runs the pass.
pub fn always_inline(editor: &mut Editor, environment: &dyn Environment) {
    let is_call = |&op: &Op| editor.opcode(op).is(Traits::CALL);
    // Each call comes with the number of inlined functions around it. Those are the first ones on
    // `path`.
    let mut pending: Vec<(Op, usize)> =
        editor.all_ops().filter(is_call).map(|call| (call, 0)).collect();
    let mut path: Vec<Symbol> = Vec::new();
    let mut inlinable = FxHashMap::default();
    let limit = editor.op_count() + GROWTH_BUDGET;
    while let Some((call, depth)) = pending.pop() {
        let Some(site) = Site::of(editor, call, Facts::ALWAYS_INLINE, environment) else {
            continue;
        };
        path.truncate(depth);
        if path.contains(&site.symbol)
            || depth >= DEEPEST_NESTING.into()
            || editor.op_count() > limit
        {
            continue;
        }
        let Some(body) = environment.source(site.symbol) else { continue };
        if *inlinable
            .entry(site.symbol)
            .or_insert_with(|| is_inlinable(body, site.symbol, environment))
            && site.accepts(editor, body)
        {
            let calls =
                inline_call(editor, &site, (site.symbol, Stage::Source, body), None, environment);
            pending.extend(calls.into_iter().map(|(_, copy)| (copy, depth + 1)));
            path.push(site.symbol);
        }
    }
}
