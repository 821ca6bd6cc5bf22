//! Merges the module flags of linked files, each by its behavior.

use clave_ir::format::Hole;
use clave_ir::{Attr, Constant, Diagnostic, Name, Type};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::named::Listed;
use crate::Version;
use crate::metadata::Operand;
use crate::print::Text;
use crate::syntax::code;

const ERROR: i64 = 1;
const WARNING: i64 = 2;
const REQUIRE: i64 = 3;
const OVERRIDE: i64 = 4;
const APPEND: i64 = 5;
const APPEND_UNIQUE: i64 = 6;
const MAXIMUM: i64 = 7;
const MINIMUM: i64 = 8;

/// The flags whose behavior LLVM changes when it reads them: the start of the key, the old
/// behaviors, the new one, and the first version that does so.
const NEW_BEHAVIORS: &[(&str, &[i64], i64, Version)] = &[
    ("PIC Level", &[ERROR, MAXIMUM], MINIMUM, Version(16)),
    ("PIE Level", &[ERROR], MAXIMUM, Version::OLDEST),
    ("branch-target-enforcement", &[ERROR], MINIMUM, Version::OLDEST),
    ("sign-return-address", &[ERROR], MINIMUM, Version::OLDEST),
];

/// The same for keys: the old, the new, and the version.
const NEW_KEYS: &[(&str, &str, Version)] =
    &[("amdgpu_code_object_version", "amdhsa_code_object_version", Version(19))];

#[derive(Clone, Copy)]
struct Flag<'a> {
    written: Listed<'a>,
    behavior: i64,
    /// The behavior, key and value, unless the flag has identity.
    content: Option<[Attr; 3]>,
    /// How many files have it.
    files: usize,
}

type Merged<'a> = IndexMap<Name, Flag<'a>, FxBuildHasher>;

/// The operands of `!llvm.module.flags`, from the files' own in order.
pub(super) fn merge(flags: &[Listed<'_>], version: Version) -> Result<Vec<Hole>, Diagnostic> {
    let mut merged = Merged::default();
    let mut requirements = Vec::new();
    for &written in flags {
        let node = written.file.tables.follow(written.operand);
        let operands = node.map_or_else(Vec::new, |node| node.operands);
        let behavior = operands.first().and_then(Operand::signed).unwrap_or(ERROR);
        let key = Name::new(operands.get(1).and_then(Operand::string).unwrap_or_default());
        let mut content = written.content().and_then(|content| content.items().try_into().ok());
        let (new_behavior, new_key) = upgraded(behavior, key, version);
        if (new_behavior, new_key) != (behavior, key) {
            let number = Attr::from(&Constant::integer(Type::I32, new_behavior));
            let name = Attr::string(new_key.bytes());
            content = content.map(|[_, _, value]: [Attr; 3]| [number, name, value]);
        }
        let (behavior, key) = (new_behavior, new_key);
        let flag = Flag { written, behavior, content, files: 1 };
        if behavior == REQUIRE {
            requirements.push(flag);
        } else if let Some(earlier) = merged.get_mut(&key) {
            let combined = combine(*earlier, flag).ok_or_else(|| conflict(key, earlier, &flag))?;
            *earlier = Flag { files: earlier.files + 1, ..combined };
        } else {
            merged.insert(key, flag);
        }
    }
    let mut seen = FxHashSet::default();
    requirements.retain(|flag| flag.content.is_none_or(|content| seen.insert(content)));
    for requirement in &requirements {
        check(requirement, &merged)?;
    }
    let file_count = flags.chunk_by(|one, other| one.file.position == other.file.position).count();
    let hole = |flag: Flag<'_>| match flag.content {
        // A file that has other flags and lacks this one has the least of it.
        Some([behavior, key, value]) if flag.behavior == MINIMUM && flag.files < file_count => {
            let zero = Constant::zero(value.as_constant().map_or(Type::I32, |value| value.ty));
            Hole::Attr(Attr::list(&[behavior, key, Attr::from(&zero)]))
        }
        Some(content) => Hole::Attr(Attr::list(&content)),
        None => flag.written.hole(),
    };
    Ok(merged.into_values().chain(requirements).map(hole).collect())
}

/// The behavior and the key that LLVM of this `version` gives a flag.
fn upgraded(behavior: i64, key: Name, version: Version) -> (i64, Name) {
    let new_behavior = NEW_BEHAVIORS.iter().find(|&&(start, old, _, since)| {
        key.bytes().starts_with(start.as_bytes()) && old.contains(&behavior) && version >= since
    });
    let new_key =
        NEW_KEYS.iter().find(|&&(old, _, since)| key.bytes() == old.as_bytes() && version >= since);
    (new_behavior.map_or(behavior, |row| row.2), new_key.map_or(key, |row| Name::new(row.1)))
}

/// Checks that the flag that `requirement` names has ended up with the value that it asks for.
fn check(requirement: &Flag<'_>, merged: &Merged<'_>) -> Result<(), Diagnostic> {
    if let Some(&[key, value]) = requirement.content.map(|content| content[2].items())
        && let Some(key) = key.as_name()
        && let Some(flag) = merged.get(&key)
        && flag.content.is_some_and(|content| content[2] != value)
    {
        return Err(conflict(key, requirement, flag));
    }
    Ok(())
}

/// The flag that stands for both, unless they conflict.
fn combine<'a>(first: Flag<'a>, second: Flag<'a>) -> Option<Flag<'a>> {
    let (Some([_, key, one]), Some([_, _, other])) = (first.content, second.content) else {
        return Some(first);
    };
    let with = |flag: Flag<'a>, value| Flag {
        content: flag.content.map(|old| [old[0], key, value]),
        ..flag
    };
    let extreme = |flag: Flag<'a>| {
        with(
            flag,
            if (one.as_int() < other.as_int()) == (flag.behavior == MAXIMUM) { other } else { one },
        )
    };
    match (first.behavior, second.behavior) {
        (OVERRIDE, OVERRIDE) | (ERROR, ERROR) => (one == other).then_some(first),
        (OVERRIDE, _) | (WARNING, WARNING) => Some(first),
        (_, OVERRIDE) => Some(second),
        (MAXIMUM, MAXIMUM | WARNING) | (MINIMUM, MINIMUM | WARNING) => Some(extreme(first)),
        (WARNING, MAXIMUM | MINIMUM) => Some(extreme(second)),
        (APPEND, APPEND) | (APPEND_UNIQUE, APPEND_UNIQUE) => {
            let mut items = [one.items(), other.items()].concat();
            let mut seen = FxHashSet::default();
            items.retain(|&item| first.behavior == APPEND || seen.insert(item));
            Some(with(first, Attr::list(&items)))
        }
        _ => None,
    }
}

fn conflict(key: Name, first: &Flag<'_>, second: &Flag<'_>) -> Diagnostic {
    let first = describe(first.written);
    let second = describe(second.written);
    Diagnostic::error(code::LINK, format!("the files disagree on the module flag `{key}`"))
        .help(format!("{first}, and {second}; compile them with the same options"))
}

fn describe(Listed { file, operand }: Listed<'_>) -> String {
    let source = match file.tables.target.source {
        Some(name) => name.to_string(),
        None => format!("input {}", file.position + 1),
    };
    let mut text = Text::default();
    if let Some(flag) = file.tables.follow(operand) {
        text.node(&flag, file.position);
    }
    format!("{source} has `{}`", text.approximate())
}
