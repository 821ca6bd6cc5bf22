//! Calls that copy or fill memory, taken apart.

use clave_ir::{Align, Attr, Body, Op, Value, name};

use super::Intrinsic;

/// A `memcpy`, `memmove` or `memset` that is not volatile.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    /// The call.
    pub op: Op,
    /// Which of the three it is.
    pub intrinsic: Intrinsic,
    /// Where it writes.
    pub destination: Value,
    /// The pointer that it copies from, or the byte that it fills with.
    pub source: Value,
    /// The number of bytes.
    pub length: Value,
    /// That number, if it is a constant.
    pub size: Option<u64>,
}

impl Transfer {
    /// The index of the destination among the call's arguments.
    pub const DESTINATION: usize = 0;
    /// The index of the source.
    pub const SOURCE: usize = 1;

    /// `op` as a transfer.
    #[inline]
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        let &[_, destination, source, length, volatile] = body.operands(op) else { return None };
        if !body.as_int(volatile)?.is_zero() {
            return None;
        }
        let intrinsic = Intrinsic::of(body, op)?;
        if !matches!(intrinsic, Intrinsic::MemCopy | Intrinsic::MemMove | Intrinsic::MemSet) {
            return None;
        }
        let size = body.as_int(length).and_then(|length| length.to_u64());
        Some(Self { op, intrinsic, destination, source, length, size })
    }

    /// Whether it is a `memset`.
    pub fn fills(&self) -> bool {
        self.intrinsic == Intrinsic::MemSet
    }

    /// The alignment that the call promises for the argument at `index`.
    pub fn align(&self, body: &Body, index: usize) -> Align {
        let bytes = body
            .operator(self.op)
            .attributes
            .of_argument(index)
            .get(name!("align"))
            .and_then(Attr::as_int);
        bytes.and_then(|bytes| Align::new(bytes as u64)).unwrap_or(Align::ONE)
    }
}
