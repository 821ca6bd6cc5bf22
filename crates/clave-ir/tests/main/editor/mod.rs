//! The editor: each refusal on its own, and random sequences of edits against a model.

mod life_cycle;
mod model;
mod random;
