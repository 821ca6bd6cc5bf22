//! Merges the module flags of linked files, each by its behavior.

use clave_ir::{Attr, Constant, Diagnostic, Name, Type};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::metadata::Excerpt;
use crate::print::Text;
use crate::syntax::code;
use crate::syntax::spelling::show;

const ERROR: i64 = 1;
const WARNING: i64 = 2;
const REQUIRE: i64 = 3;
const OVERRIDE: i64 = 4;
const APPEND: i64 = 5;
const APPEND_UNIQUE: i64 = 6;
const MAXIMUM: i64 = 7;
const MINIMUM: i64 = 8;

#[derive(Clone, Copy)]
struct Flag<'a> {
    written: Excerpt<'a>,
    behavior: i64,
    /// The behavior, key and value, unless the flag has identity.
    content: Option<[Attr; 3]>,
    /// How many files have it.
    files: usize,
}

type Merged<'a> = IndexMap<&'a [u8], Flag<'a>, FxBuildHasher>;

/// Writes the operands of `!llvm.module.flags` from `flags`, which are the files' own, in order.
pub(super) fn merge(flags: &[Excerpt<'_>], text: &mut Text) -> Result<(), Diagnostic> {
    let mut merged = Merged::default();
    let mut requirements = Vec::new();
    for &written in flags {
        let mut operands = written.tables.metadata.resolve(written.view).operands();
        let behavior = operands.next().and_then(|view| view.integer()).unwrap_or(ERROR);
        let key = operands.next().and_then(|view| view.string()).unwrap_or_default();
        let content = written.content().and_then(|content| content.items().try_into().ok());
        let flag = Flag { written, behavior, content, files: 1 };
        match merged.get_mut(key) {
            _ if behavior == REQUIRE => requirements.push(flag),
            Some(earlier) => {
                let combined =
                    combine(*earlier, flag).ok_or_else(|| conflict(key, earlier, &flag))?;
                *earlier = Flag { files: earlier.files + 1, ..combined };
            }
            None => drop(merged.insert(key, flag)),
        }
    }
    let mut seen = FxHashSet::default();
    requirements.retain(|flag| flag.content.is_none_or(|content| seen.insert(content)));
    requirements.iter().try_for_each(|requirement| check(requirement, &merged))?;
    let file_count = flags.chunk_by(|one, other| one.file == other.file).count();
    text.list(merged.into_values().chain(requirements), |text, flag| match flag.content {
        // A file that has other flags and lacks this one has the least of it.
        Some([behavior, key, value]) if flag.behavior == MINIMUM && flag.files < file_count => {
            let zero = Constant::zero(value.as_constant().map_or(Type::I32, |value| value.ty));
            text.metadata(Attr::list(&[behavior, key, Attr::from(&zero)]));
        }
        Some(content) => text.metadata(Attr::list(&content)),
        None => flag.written.write(text),
    });
    Ok(())
}

/// Checks that the flag that `requirement` names has ended up with the value that it asks for.
fn check(requirement: &Flag<'_>, merged: &Merged<'_>) -> Result<(), Diagnostic> {
    let Some(&[key, value]) = requirement.content.map(|content| content[2].items()) else {
        return Ok(());
    };
    let key = key.as_name().map_or(&b""[..], Name::bytes);
    match merged.get(key) {
        Some(flag) if flag.content.is_some_and(|content| content[2] != value) => {
            Err(conflict(key, requirement, flag))
        }
        _ => Ok(()),
    }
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

fn conflict(key: &[u8], first: &Flag<'_>, second: &Flag<'_>) -> Diagnostic {
    let describe = |flag: &Flag<'_>| {
        let Excerpt { file, tables, view } = flag.written;
        let source = tables
            .target
            .source
            .map_or_else(|| format!("input {}", file + 1), |name| name.to_string());
        format!("{source} has `{}`", show(tables.metadata.resolve(view).bytes()))
    };
    Diagnostic::error(code::LINK, format!("the files disagree on the module flag `{}`", show(key)))
        .help(format!(
            "{}, and {}; compile them with the same options",
            describe(first),
            describe(second)
        ))
}
