//! The `llvm.` attributes of parameters and results, in LLVM's words.

use clave_ir::{Attr, Attributes, Name, Type, key, name};

use super::mirror;
use crate::attributes::int;
use crate::metadata::{Record, Term};
use crate::syntax::Written;

/// What an attribute holds.
#[derive(Clone, Copy)]
enum Holds {
    Nothing,
    Number,
    Type,
    Range,
}

/// What it can stand on.
#[derive(Clone, Copy)]
enum Needs {
    Anything,
    Integer,
    Pointer,
}

#[rustfmt::skip]
static PARAMETER_ATTRIBUTES: &[(Holds, Needs, &[&str])] = &[
    (Holds::Nothing, Needs::Anything, &["inreg", "noundef", "returned"]),
    (Holds::Nothing, Needs::Integer, &["allocalign", "signext", "zeroext"]),
    (Holds::Nothing, Needs::Pointer, &[
        "allocptr", "nest", "noalias", "nocapture", "nofree", "nonnull", "readnone", "readonly", "writeonly",
    ]),
    (Holds::Number, Needs::Pointer, &["align", "alignstack", "dereferenceable", "dereferenceable_or_null"]),
    (Holds::Type, Needs::Pointer, &["byref", "byval", "elementtype", "inalloca", "preallocated", "sret"]),
    (Holds::Range, Needs::Integer, &["range"]),
];

/// Mirrors the attributes of the parameters and of the results that have these types.
pub(in crate::dialects) fn mirror_passing(written: &mut Written, types: [&[Type]; 2]) {
    let sides = [
        (key::ARGUMENT_ATTRIBUTES, name!("arg_attrs")),
        (key::RESULT_ATTRIBUTES, name!("res_attrs")),
    ];
    for ((key, property), types) in sides.into_iter().zip(types) {
        let Some(dictionaries) = written.get(property) else { continue };
        let mut lists = Vec::new();
        for (dictionary, &ty) in dictionaries.items().iter().zip(types) {
            let entries = dictionary.entries().entries().iter();
            let own: Vec<_> =
                entries.filter_map(|&(name, value)| translate(name, value, ty)).collect();
            lists.push(Attributes::new(&own).into());
        }
        mirror(written, key, Some(Attr::list(&lists)));
    }
}

/// LLVM's word for an attribute of a value of type `ty`, and its value. What is said of a buffer
/// has no single value to stand on.
fn translate(name: Name, value: Attr, ty: Type) -> Option<(Name, Attr)> {
    let word = name.bytes().strip_prefix(b"llvm.")?;
    let has_word = |words: &[&str]| words.iter().any(|known| known.as_bytes() == word);
    let &(holds, needs, _) = PARAMETER_ATTRIBUTES.iter().find(|row| has_word(row.2))?;
    let fits = match needs {
        Needs::Anything => !crate::types::is_memref(ty),
        Needs::Integer => crate::types::integer(ty.scalar()).is_some() || ty == Type::INDEX,
        Needs::Pointer => ty.scalar().is_pointer(),
    };
    if !fits {
        return None;
    }
    let value = match holds {
        Holds::Nothing if word == b"nocapture" => {
            return Some((name!("captures"), Attr::text("none")));
        }
        Holds::Nothing => Attr::UNIT,
        Holds::Number => Attr::int(value.as_int().filter(|&number| number > 0)?),
        Holds::Type => value.as_type()?.into(),
        Holds::Range => range(value, ty.scalar())?,
    };
    Some((Name::new(word), value))
}

fn range(value: Attr, ty: Type) -> Option<Attr> {
    let range = Record::of(value)?;
    let [low, high] = [1, 2].map(|index| range.at(index).and_then(Term::number));
    if ty == Type::INDEX || ty.int_width()? > 64 || low == high {
        return None;
    }
    Some(Attr::list(&[int(ty, low?), int(ty, high?)]))
}
