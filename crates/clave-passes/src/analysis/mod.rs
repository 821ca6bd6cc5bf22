//! Facts about a body that several passes need.

mod summary;

pub use summary::Summary;
