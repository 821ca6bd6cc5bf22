//! Which lifetimes are under way at each point of a function. The verifier and the optimizer share
//! it.
//!
//! [`Flow`] reduces the function to a graph of events. Each owned value and each borrow scope is a
//! lifetime with a number. [`Lifetimes`] works out which of them each guaranteed value relies on,
//! and then which are live at each event. All these sets share structure, so the cost of a lifetime
//! does not grow with the number of blocks that it spans.

mod flow;
mod lifetimes;
mod links;
mod role;
mod sets;

pub(crate) use flow::{Event, Flow, Misuse, Step};
pub(crate) use lifetimes::{Fault, Lifetimes};
pub(crate) use links::{Link, Target, links};
pub(crate) use role::Role;
pub(crate) use sets::Set;
