//! The fingerprint of a body. Two bodies share it if they are equal, handle for handle.

use super::Body;
use crate::{Description, Fingerprint};

/// About what an operation adds to a description, with its result and operands.
const BYTES_PER_OP: usize = 112;

impl Fingerprint for Body {
    fn describe(&self, out: &mut Description) {
        let Self {
            ops,
            values,
            blocks,
            regions,
            edges,
            children,
            attachments,
            operands,
            arguments,
            constants,
            argument_details,
        } = self;
        out.reserve(ops.len() * BYTES_PER_OP);
        out.plain((ops.len(), values.len(), blocks.len(), argument_details.len()));
        // The links that lead backwards and upwards follow from those that lead forwards.
        for op in ops.values() {
            out.add(&op.operator);
            out.plain((op.operands, op.results, op.next, op.children, op.decorations));
        }
        for value in values.values() {
            out.add(&value.ty).plain(value.definition);
        }
        for block in blocks.values() {
            out.plain((block.next, block.ops, block.arguments, block.waiting)).add(&block.label);
        }
        for (argument, (flags, attributes)) in argument_details {
            out.plain((argument, flags)).add(attributes);
        }
        out.plain((regions, edges, children, attachments, operands, arguments));
        out.add(&constants[..]);
    }
}
