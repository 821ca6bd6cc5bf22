//! The vectorizers.
//!
//! One takes several [`rounds`] of a loop at a time, and the other joins alike operations in
//! [`straight`] code. Both weigh their code by the table of the [`machine`], and change the order
//! of floating-point operations only where their flags allow it.

mod lanes;
mod machine;
mod rounds;
mod straight;

pub(crate) use rounds::vectorize_loop;
pub(crate) use straight::vectorize_straight_code;
