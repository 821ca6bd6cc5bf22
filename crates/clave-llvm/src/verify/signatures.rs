//! The signatures of intrinsics, as patterns. `intrinsics.txt` lists them and explains the
//! notation.

use std::sync::LazyLock;

use clave_ir::verify::lanes;
use clave_ir::{Type, TypeKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::types::is_float;

/// An intrinsic with each form that it may be called in. The current form comes first.
pub(super) struct Intrinsic {
    /// Its name without `llvm.` and without the suffix that names types.
    pub name: &'static str,
    pub forms: SmallVec<[Form; 1]>,
}

/// The patterns for results and parameters, each separated by spaces.
#[derive(Clone, Copy)]
pub(super) struct Form {
    results: &'static str,
    parameters: &'static str,
}

/// The intrinsics that LLVM also reads under the name that they had while they were experimental.
const STABILIZED: [&str; 8] = [
    "stepvector",
    "vector.deinterleave2",
    "vector.extract.v",
    "vector.extract.nxv",
    "vector.insert",
    "vector.interleave2",
    "vector.reverse",
    "vector.splice",
];

/// The first words of the intrinsics that belong to one target.
#[rustfmt::skip]
const TARGETS: [&str; 18] = [
    "aarch64", "amdgcn", "arm", "bpf", "dx", "hexagon", "loongarch", "mips", "nvvm", "ppc", "r600",
    "riscv", "s390", "spv", "ve", "wasm", "x86", "xcore",
];

static INTRINSICS: LazyLock<FxHashMap<&str, Intrinsic>> = LazyLock::new(|| {
    let mut table = FxHashMap::default();
    for row in include_str!("intrinsics.txt").lines().filter(|row| !row.starts_with('#')) {
        let Some((name, form)) = row.split_once(' ') else { continue };
        let (results, parameters) = form.split_once("<-").expect("each row has an arrow");
        table
            .entry(name)
            .or_insert(Intrinsic { name, forms: SmallVec::new() })
            .forms
            .push(Form { results, parameters });
    }
    table
});

/// The intrinsic called `name`, which lacks the `llvm.` and may have a suffix if the intrinsic is
/// overloaded.
pub(super) fn find(name: &str) -> Option<&'static Intrinsic> {
    let stable = name
        .strip_prefix("experimental.")
        .filter(|rest| STABILIZED.iter().any(|start| rest.starts_with(start)));
    let name = stable.unwrap_or(name);
    let mut stems = std::iter::successors(Some(name), |stem| Some(stem.rsplit_once('.')?.0));
    let found = stems.find_map(|stem| INTRINSICS.get(stem))?;
    (found.name == name || found.forms[0].words().any(|word| chosen_kind(word).is_some()))
        .then_some(found)
}

/// The intrinsic that `name` is most likely a misspelling of. Both lack the `llvm.`.
///
/// The table lacks most intrinsics of targets, and those of newer versions. So only a name that is
/// one edit away from a known one counts.
pub(crate) fn misspelling(name: &str) -> Option<&'static str> {
    /// Short names are close to each other without being related.
    const SHORTEST: usize = 5;
    if find(name).is_some() || TARGETS.contains(&name.split('.').next()?) {
        return None;
    }
    let stems = std::iter::successors(Some(name), |stem| Some(stem.rsplit_once('.')?.0));
    let mut long_stems = stems.filter(|stem| stem.len() >= SHORTEST);
    long_stems.find_map(|stem| {
        // Names that differ in a number, such as `log2` and `log10`, are relatives.
        let letters = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
        let close = INTRINSICS.keys().filter(|known| known.len().abs_diff(stem.len()) <= 1);
        let mistyped = close.filter(|known| strsim::osa_distance(stem, known) == 1);
        mistyped.filter(|known| letters(known) != letters(stem)).min().copied()
    })
}

impl Form {
    fn words(self) -> impl Iterator<Item = &'static str> {
        let words =
            self.results.split_ascii_whitespace().chain(self.parameters.split_ascii_whitespace());
        words.map(|word| word.trim_end_matches('!')).filter(|&word| word != "...")
    }

    /// The indices of the arguments that must be literal numbers.
    pub fn immediates(self) -> impl Iterator<Item = usize> {
        self.parameters
            .split_ascii_whitespace()
            .enumerate()
            .filter(|(_, word)| word.ends_with('!'))
            .map(|(index, _)| index)
    }

    /// Where `signature` first departs from the form, if it does.
    pub fn mismatch(self, signature: Type) -> Option<Mismatch> {
        let count = self.results.split_ascii_whitespace().count();
        let results = match signature.results().first().map(|ty| ty.structural_kind()) {
            Some(TypeKind::Struct { fields, packed: false }) if count > 1 => fields,
            _ => signature.results(),
        };
        if results.len() != count {
            return Some(Mismatch::Result);
        }
        let expected = self.words().count() - count;
        if signature.parameters().len() != expected
            || signature.is_variadic() != self.parameters.ends_with("...")
        {
            return Some(Mismatch::Count(expected, self.parameters.ends_with("...")));
        }
        let pairs = || self.words().zip(results.iter().chain(signature.parameters()).copied());
        let chosen: SmallVec<[Type; 4]> =
            pairs().filter(|pair| chosen_kind(pair.0).is_some()).map(|pair| pair.1).collect();
        let position = pairs().position(|(word, ty)| !matches(word, ty, &chosen))?;
        Some(position.checked_sub(count).map_or(Mismatch::Result, Mismatch::Parameter))
    }
}

/// How a signature departs from a [`Form`].
pub(super) enum Mismatch {
    Result,
    /// The form has this many parameters, and is variadic or not.
    Count(usize, bool),
    Parameter(usize),
}

/// The test for a type that the call chooses.
fn chosen_kind(word: &str) -> Option<fn(Type) -> bool> {
    Some(match word {
        "any" => |_| true,
        "int" => |ty| ty.scalar().is_int(),
        "float" => is_float,
        "vector" => Type::is_vector,
        "pointer" => Type::is_pointer,
        "pointers" => |ty| ty.is_vector() && ty.scalar().is_pointer(),
        _ => return None,
    })
}

fn matches(word: &str, ty: Type, chosen: &[Type]) -> bool {
    let Some((relation, number)) = word.split_once('/') else {
        return match word {
            "pointers" => lanes(ty) == lanes(chosen[0]) && ty.scalar().is_pointer(),
            _ => chosen_kind(word).map_or_else(|| fixed_type(word) == ty, |test| test(ty)),
        };
    };
    let model = chosen[number.parse::<usize>().expect("a slash is followed by a number")];
    match (relation, relation.strip_prefix("part").and_then(|parts| parts.parse::<u32>().ok())) {
        ("same", _) => ty == model,
        ("lane", _) => model.is_vector() && ty == model.scalar(),
        (_, Some(parts)) => {
            let whole = lanes(ty)
                .and_then(|(length, scalable)| Some((length.checked_mul(parts)?, scalable)));
            ty.scalar() == model.scalar() && whole.is_some() && whole == lanes(model)
        }
        _ => ty == model.with_scalar(fixed_type(relation)),
    }
}

fn fixed_type(word: &str) -> Type {
    match word {
        "ptr" => Type::PTR,
        "metadata" => Type::METADATA,
        "token" => Type::TOKEN,
        "double" => Type::F64,
        _ => Type::int(word[1..].parse().expect("any other word is an integer type")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_can_be_read() {
        let vector = Type::new(TypeKind::Vector { element: Type::I1, length: 3, scalable: true });
        for form in INTRINSICS.values().flat_map(|intrinsic| &intrinsic.forms) {
            let chosen =
                vec![vector; form.words().filter(|word| chosen_kind(word).is_some()).count()];
            assert!(form.words().all(|word| word == "any" || !matches(word, Type::LABEL, &chosen)));
        }
    }

    #[test]
    fn a_name_near_a_known_one_is_a_misspelling() {
        assert_eq!(misspelling("memcyp.p0.p0.i64"), Some("memcpy"));
        assert_eq!(misspelling("lifetime.strat.p0"), Some("lifetime.start"));
        for name in ["memcpy.p0.p0.i64", "x86.sse.sqrt.ss", "vector.interleave9", "my.own.hook"] {
            assert_eq!(misspelling(name), None);
        }
    }

    #[test]
    fn only_overloaded_intrinsics_take_a_suffix() {
        assert_eq!(find("memcpy.inline.p0.p0.i64").map(|found| found.name), Some("memcpy.inline"));
        assert!(find("trap.i32").is_none());
    }
}
