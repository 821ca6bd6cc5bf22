//! From optimized bodies to the bytes of an output.
//!
//! ```text
//! outputs of the last stage ─ printed ─ output
//! ```

mod draft;
mod frames;
pub(crate) mod machine;
mod naming;
mod printing;

pub(crate) use draft::draft;
pub(crate) use frames::frame_member;
pub(crate) use printing::{assemble, output, printed, written};
