//! A body as bytes.
//!
//! Operations, blocks and values are numbered as a finished edit numbers them: in the order of the
//! layout, with the constants last. So such a body reads back equal, handle for handle.

mod reader;
mod writer;

pub(crate) use writer::Order;
