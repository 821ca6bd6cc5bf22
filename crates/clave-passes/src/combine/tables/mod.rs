//! The rules that create operations, by family. They are tried after the identities of `simplify`.

mod arithmetic;
mod bitwise;
mod casts;
mod comparisons;
mod selects;
mod shifts;

use crate::rules::Rule;

pub(crate) static FAMILIES: [&[Rule]; 6] = [
    arithmetic::RULES,
    bitwise::RULES,
    shifts::RULES,
    casts::RULES,
    comparisons::RULES,
    selects::RULES,
];
