//! Seeded property tests of the IR, and tests of its public life-cycle API.

mod arithmetic;
mod dominance;
mod editor;
