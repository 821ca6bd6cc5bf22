//! Unrolling: in [`full`] where the rounds are few and known, and else in [`partial`].

mod full;
mod partial;

pub(super) use full::unroll_fully;
pub(super) use partial::unroll_partly;

/// The greatest cost of all copies of a loop whose hints ask for them.
const LARGEST_REQUESTED: u32 = 16_384;
