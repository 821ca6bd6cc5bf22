//! The requests about loops that only LLVM's passes carry out.
//!
//! They are more than hints. They let sums of floats be reordered and checks for overlap be left
//! out, and clang warns where it cannot do as it is asked.

use super::Declined;

const FOR_LLVM: [&str; 5] = [
    "llvm.loop.vectorize.enable",
    "llvm.loop.vectorize.width",
    "llvm.loop.parallel_accesses",
    "llvm.loop.distribute.enable",
    "llvm.loop.unroll_and_jam",
];

/// Declines `bitcode` if it has such a request. The strings of metadata stand in it as plain bytes.
pub fn check(bitcode: &[u8]) -> Result<(), Declined> {
    match FOR_LLVM.iter().find(|name| memchr::memmem::find(bitcode, name.as_bytes()).is_some()) {
        Some(name) => Err(Declined(format!("a pragma asks for `{name}`"))),
        None => Ok(()),
    }
}
