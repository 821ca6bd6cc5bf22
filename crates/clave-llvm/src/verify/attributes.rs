//! The rules for the attributes of functions and calls: which types they suit, and which exclude
//! each other.

use std::fmt;

use clave_ir::verify::Check;
use clave_ir::{Attr, Attributes, Call, Name, Type, key, name, recent};

use super::subject::{Subject, ensure, intrinsic_name, spelling, text};
use super::types::{holds_floats, is_sized, lane_width};

const CODE: &str = "clave::attribute";

/// The ways to pass an argument. One argument has at most one.
const PASSING: [&str; 6] = ["byval", "inalloca", "preallocated", "nest", "byref", "sret"];

/// Each attribute, and those that cannot stand beside it.
const EXCLUSIONS: &[(&str, &[&str])] = &[
    ("inalloca", &["readonly"]),
    ("inreg", &["byval", "inalloca", "preallocated", "nest", "byref"]),
    ("sret", &["returned"]),
    ("zeroext", &["signext"]),
    ("readnone", &["readonly", "writeonly", "writable"]),
    ("readonly", &["writeonly", "writable"]),
    ("alwaysinline", &["noinline"]),
    ("optnone", &["optsize", "minsize", "optdebug"]),
    ("optdebug", &["optsize", "minsize"]),
    ("sanitize_realtime", &["sanitize_realtime_blocking"]),
    ("\"aarch64_pstate_sm_enabled", &["\"aarch64_pstate_sm_compatible"]),
];

/// Attributes for the state of Arm's matrix unit. A function has at most one of each family.
const STATES: [&str; 5] = ["new", "in", "out", "inout", "preserves"];

/// What an attribute stands on.
#[derive(Clone, Copy)]
enum Slot {
    Whole,
    Result,
    Argument(usize),
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole => Ok(()),
            Self::Result => formatter.write_str(" on its result"),
            Self::Argument(index) => write!(formatter, " on argument {}", index + 1),
        }
    }
}

pub(super) fn check_function(function: Subject<'_>, is_intrinsic: bool) -> Check {
    let attributes = function.operator().attributes;
    let signature = function.operator().subject;
    ensure!(
        function,
        !attributes.of_function().has(name!("builtin")),
        "has `builtin`, which only a call can have"
    );
    for index in 0..signature.parameters().len() {
        let has = |attribute| attributes.of_argument(index).has(attribute);
        ensure!(
            function,
            !has(name!("elementtype")),
            "has `elementtype`, which only a call can have"
        );
        ensure!(
            function,
            is_intrinsic || !has(name!("immarg")),
            "has `immarg`, which only an intrinsic can have"
        );
        ensure!(
            function,
            !has(name!("sret")) || signature.results().is_empty(),
            "has `sret`, so it must return `void`"
        );
    }
    let is_unnamed = function.word(key::UNNAMED_ADDRESS) == "unnamed_addr";
    ensure!(
        function,
        is_unnamed || !attributes.of_function().has(name!("jumptable")),
        "has `jumptable`, so it must be `unnamed_addr`"
    );
    check_all(function, signature.parameters().iter().copied())
}

pub(super) fn check_call(subject: Subject<'_>, call: &Call<'_>) -> Check {
    let fixed = call.operator.subject.parameters();
    // A statepoint passes on the arguments of the call that it wraps.
    let is_wrapper = call
        .symbol
        .and_then(intrinsic_name)
        .is_some_and(|name| name.starts_with("experimental.gc.statepoint"));
    for index in fixed.len()..call.arguments.len() {
        let is_result = call.operator.attributes.of_argument(index).has(name!("sret"));
        ensure!(subject, is_wrapper || !is_result, "has `sret` on a variadic argument");
    }
    let type_of =
        |(index, &argument)| fixed.get(index).copied().unwrap_or(subject.body.type_of(argument));
    check_all(subject, call.arguments.iter().enumerate().map(type_of))
}

fn check_all(subject: Subject<'_>, arguments: impl ExactSizeIterator<Item = Type>) -> Check {
    let attributes = subject.operator().attributes;
    let count = arguments.len();
    let result = subject.operator().subject.results().first().copied().unwrap_or(Type::VOID);
    check_value(subject, Slot::Result, attributes.of_result(0), result)?;
    let mut seen = Vec::new();
    for (index, ty) in arguments.enumerate() {
        let own = attributes.of_argument(index);
        check_value(subject, Slot::Argument(index), own, ty)?;
        for word in own.entries().iter().map(|entry| spelling(entry.0)) {
            if let "nest" | "returned" | "sret" | "swiftself" | "swiftasync" | "swifterror" = word {
                ensure!(subject, !seen.contains(&word), "has `{word}` on more than one argument");
                seen.push(word);
            }
            match word {
                "sret" if index < subject.operator().subject.parameters().len() => {
                    ensure!(
                        subject,
                        index < 2,
                        "can have `sret` only on its first or second argument"
                    )
                }
                "inalloca" => ensure!(
                    subject,
                    index + 1 == count,
                    "can have `inalloca` only on its last argument"
                ),
                "returned" => {
                    let fits = ty == result || ty.is_vector() && result.is_vector();
                    ensure!(
                        subject,
                        fits,
                        "returns {}, so it cannot have `returned` on {}",
                        subject.quoted(result),
                        subject.quoted(ty)
                    );
                }
                "writable" => {
                    ensure!(
                        subject,
                        may_write_arguments(attributes),
                        "has `writable`, but its `memory` forbids that"
                    )
                }
                _ => {}
            }
        }
    }
    check_exclusions(subject, Slot::Whole, attributes.of_function())?;
    for &(name, value) in attributes.of_function().entries() {
        check_whole(subject, name, value)?;
    }
    Ok(())
}

fn may_write_arguments(attributes: Attributes) -> bool {
    let Some(memory) = attributes.of_function().get(name!("memory")).map(text) else { return true };
    let own = memory.split(", ").find_map(|part| part.strip_prefix("argmem: "));
    own.or(memory.split(", ").find(|part| !part.contains(':')))
        .is_some_and(|access| access.contains("write"))
}

fn check_exclusions(subject: Subject<'_>, slot: Slot, attributes: Attributes) -> Check {
    match recent!(Attributes => Option<(Name, &'static str)>, attributes, exclusive_pair) {
        Some((word, other)) => {
            Err(subject
                .complain(CODE, format_args!("cannot have both `{word}` and `{other}`{slot}")))
        }
        None => Ok(()),
    }
}

fn exclusive_pair(attributes: Attributes) -> Option<(Name, &'static str)> {
    let names = || attributes.entries().iter().map(|entry| entry.0);
    names().find_map(|name| {
        let word = spelling(name);
        let excluded =
            EXCLUSIONS.iter().find(|entry| entry.0 == word).map_or(&[][..], |entry| entry.1);
        let ways = if PASSING.contains(&word) { &PASSING[..] } else { &[] };
        let mut others = excluded.iter().chain(ways).filter(|&&other| other != word);
        Some((name, *others.find(|other| names().any(|found| found.bytes() == other.as_bytes()))?))
    })
}

/// Checks the attributes of one argument or result.
fn check_value(subject: Subject<'_>, slot: Slot, attributes: Attributes, ty: Type) -> Check {
    check_exclusions(subject, slot, attributes)?;
    for &(name, value) in attributes.entries() {
        let (suits, wanted) = match name.bytes() {
            b"noundef" => (ty != Type::VOID, "a value"),
            b"signext" | b"zeroext" | b"allocalign" => (ty.is_int(), "an integer"),
            b"align" => (ty.scalar().is_pointer(), "pointers"),
            b"noalias"
            | b"nonnull"
            | b"readnone"
            | b"readonly"
            | b"dereferenceable"
            | b"dereferenceable_or_null"
            | b"writable"
            | b"dead_on_unwind"
            | b"dead_on_return"
            | b"initializes"
            | b"captures"
            | b"nest"
            | b"swifterror"
            | b"preallocated"
            | b"inalloca"
            | b"byval"
            | b"byref"
            | b"sret"
            | b"elementtype"
            | b"allocptr" => (ty.is_pointer(), "a pointer"),
            b"nofpclass" => (holds_floats(ty), "floating-point numbers"),
            b"range" => {
                let bound = value.items().first().and_then(|bound| bound.as_constant());
                (
                    bound.is_none_or(|bound| {
                        bound.ty == Type::int(lane_width(ty)) && ty.scalar().is_int()
                    }),
                    "integers of its width",
                )
            }
            b"immarg" => {
                let is_alone = attributes
                    .entries()
                    .iter()
                    .all(|entry| matches!(entry.0.bytes(), b"immarg" | b"range"));
                ensure!(subject, is_alone, "cannot have other attributes beside `immarg`{slot}");
                continue;
            }
            _ => continue,
        };
        ensure!(
            subject,
            suits,
            "has `{name}`{slot}, which is {}, but that needs {wanted}",
            subject.quoted(ty)
        );
        if let (b"byval" | b"byref" | b"inalloca" | b"preallocated" | b"sret", Some(pointee)) =
            (name.bytes(), value.as_type())
        {
            let is_result = name.bytes() == b"sret";
            let is_small = || {
                subject
                    .declarations
                    .layout()
                    .allocation_size(pointee)
                    .is_none_or(|size| size >> 32 == 0)
            };
            let fits = is_result || is_sized(pointee) && is_small();
            ensure!(
                subject,
                fits,
                "has `{name}`{slot}, so {} needs a size below 4 GiB",
                subject.quoted(pointee)
            );
        }
    }
    Ok(())
}

/// Checks one attribute of a function or call as a whole.
fn check_whole(subject: Subject<'_>, name: Name, value: Attr) -> Check {
    let all = subject.operator().attributes.of_function();
    let numbers = || text(value).split(',').filter_map(|number| number.trim().parse::<u64>().ok());
    match spelling(name) {
        "optnone" => ensure!(
            subject,
            all.has(name!("noinline")),
            "has `optnone`, so it needs `noinline` too"
        ),
        "allocsize" => {
            let parameters = subject.operator().subject.parameters();
            let fits =
                numbers().all(|index| parameters.get(index as usize).is_some_and(|ty| ty.is_int()));
            ensure!(subject, fits, "has an `allocsize` that names no integer parameter");
            ensure!(
                subject,
                numbers().next() != numbers().nth(1),
                "has an `allocsize` that names one parameter twice"
            );
        }
        "allockind" => {
            let has =
                |kind: &str| text(value).trim_matches('"').split(',').any(|found| found == kind);
            let actions = ["alloc", "realloc", "free"].into_iter().filter(|kind| has(kind)).count();
            ensure!(
                subject,
                actions == 1,
                "has an `allockind` that needs exactly one of `alloc`, `realloc` and `free`"
            );
            let modifiers = ["uninitialized", "zeroed", "aligned"].map(has);
            let clashes = has("free") && modifiers.contains(&true) || modifiers[0] && modifiers[1];
            ensure!(subject, !clashes, "has an `allockind` whose words contradict each other");
        }
        "vscale_range" => {
            let least = numbers().next().unwrap_or(1);
            let most = numbers().nth(1).unwrap_or(0);
            let fits =
                least.is_power_of_two() && (most == 0 || most.is_power_of_two() && least <= most);
            ensure!(
                subject,
                fits,
                "has a `vscale_range` that is not a rising pair of powers of two"
            );
        }
        word => {
            return word
                .strip_prefix('"')
                .map_or(Ok(()), |word| check_string(subject, word, text(value)));
        }
    }
    Ok(())
}

fn check_string(subject: Subject<'_>, word: &str, value: &str) -> Check {
    let choices: &[&str] = match word {
        "frame-pointer" => &["all", "non-leaf", "non-leaf-no-reserve", "reserved", "none"],
        "sign-return-address" => &["none", "all", "non-leaf"],
        "sign-return-address-key" => &["a_key", "b_key"],
        "branch-target-enforcement" | "branch-protection-pauth-lr" | "guarded-control-stack" => {
            &["", "true", "false"]
        }
        "less-precise-fpmad"
        | "no-infs-fp-math"
        | "no-nans-fp-math"
        | "no-signed-zeros-fp-math"
        | "no-jump-tables"
        | "no-inline-line-tables"
        | "profile-sample-accurate"
        | "use-sample-profile"
        | "loader-replaceable" => &["", "true", "false"],
        "patchable-function-prefix" | "patchable-function-entry" | "warn-stack-size" => {
            let is_number = !value.starts_with('+') && value.parse::<u32>().is_ok();
            ensure!(
                subject,
                is_number,
                "has `\"{word}\"=\"{value}\"`, but that takes an unsigned number"
            );
            return Ok(());
        }
        "denormal-fp-math" | "denormal-fp-math-f32" => {
            let is_mode =
                |mode| matches!(mode, "" | "ieee" | "preserve-sign" | "positive-zero" | "dynamic");
            ensure!(
                subject,
                value.splitn(2, ',').all(is_mode),
                "has `\"{word}\"=\"{value}\"`, which names no mode"
            );
            return Ok(());
        }
        _ => return check_state(subject, word),
    };
    if choices.contains(&value) {
        return Ok(());
    }
    let listed: Vec<String> = choices
        .iter()
        .filter(|choice| !choice.is_empty())
        .map(|choice| format!("`{choice}`"))
        .collect();
    let error = subject.complain(
        CODE,
        format_args!("has `\"{word}\"=\"{value}\"`, which is no value of that attribute"),
    );
    Err(error.help(format!("it takes one of {}", listed.join(", "))))
}

fn check_state(subject: Subject<'_>, word: &str) -> Check {
    let state = |word: &'_ str| {
        let (state, unit) =
            word.trim_start_matches('"').strip_prefix("aarch64_")?.split_once('_')?;
        (STATES.contains(&state) && matches!(unit, "za" | "zt0")).then_some(unit == "za")
    };
    let Some(unit) = state(word) else { return Ok(()) };
    let all = subject.operator().attributes.of_function().entries().iter();
    let count = all.filter(|entry| state(spelling(entry.0)) == Some(unit)).count();
    ensure!(subject, count == 1, "has `\"{word}\"` and another attribute for the same state");
    Ok(())
}
