//! A fast path for the nodes that make up most of a file with debug information.

use crate::metadata::Location;
use crate::syntax::Scanner;

/// A location that is written exactly as `!DILocation(line: 1, column: 2, scope: !3, inlinedAt:
/// !4)`.
#[derive(Clone, Copy)]
pub(super) struct UsualLocation {
    pub location: Location,
    /// The position after the closing parenthesis.
    pub end: usize,
}

impl UsualLocation {
    /// The location at `at`, whose `column` and `inlinedAt` may be absent. Any other spelling gives
    /// nothing.
    #[inline]
    pub fn read(scanner: &Scanner<'_>, mut at: usize) -> Option<Self> {
        let line = number_after(scanner, &mut at, b"!DILocation(line: ", u32::MAX)?;
        let column = number_after(scanner, &mut at, b", column: ", u16::MAX.into()).unwrap_or(0);
        let scope = number_after(scanner, &mut at, b", scope: !", u32::MAX)?;
        let inlined_at = number_after(scanner, &mut at, b", inlinedAt: !", u32::MAX);
        let location =
            Location { line, column: column as u16, scope, inlined_at, ..Location::default() };
        (scanner.byte(at) == b')').then_some(Self { location, end: at + 1 })
    }
}

/// Moves `at` past `prefix` and a number of at most `limit`, if they are there.
#[inline(always)]
fn number_after<const N: usize>(
    scanner: &Scanner<'_>,
    at: &mut usize,
    prefix: &[u8; N],
    limit: u32,
) -> Option<u32> {
    scanner.text.get(*at..)?.first_chunk().filter(|&chunk| chunk == prefix)?;
    let (value, end) = scanner.digits(*at + N);
    let value = u32::try_from(value?).ok().filter(|&value| value <= limit)?;
    *at = end;
    Some(value)
}
