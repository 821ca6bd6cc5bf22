//! What the properties of a function or call say about running it, in LLVM's words.

use clave_ir::{Attr, Attributes, Name, Type, key, name};

use self::Form::{Custom, Refused, Text, Word};
use crate::attributes::{int, keywords};
use crate::metadata::{Record, Term};
use crate::syntax::Written;

type Entry = (Name, Attr);

#[derive(Clone, Copy)]
enum Form {
    /// This attribute of LLVM's.
    Word(&'static str),
    /// The string attribute of this name, with the property's string or truth value.
    Text(&'static str),
    Custom(fn(Attr) -> Option<Entry>),
    Refused,
}

static PROPERTIES: &[(&str, Form)] = &[
    ("always_inline", Word("alwaysinline")),
    ("arm_in_za", Text("aarch64_in_za")),
    ("arm_inout_za", Text("aarch64_inout_za")),
    ("arm_locally_streaming", Text("aarch64_pstate_sm_body")),
    ("arm_new_za", Text("aarch64_new_za")),
    ("arm_out_za", Text("aarch64_out_za")),
    ("arm_preserves_za", Text("aarch64_preserves_za")),
    ("arm_streaming", Text("aarch64_pstate_sm_enabled")),
    ("arm_streaming_compatible", Text("aarch64_pstate_sm_compatible")),
    ("convergent", Word("convergent")),
    ("denormal_fp_math", Text("denormal-fp-math")),
    ("denormal_fp_math_f32", Text("denormal-fp-math-f32")),
    ("fp_contract", Text("fp-contract")),
    ("frame_pointer", Custom(frame_pointer)),
    ("inline_hint", Word("inlinehint")),
    ("instrument_function_entry", Text("instrument-function-entry")),
    ("instrument_function_exit", Text("instrument-function-exit")),
    ("intel_reqd_sub_group_size", Refused),
    ("llvm.readnone", Custom(|_| Some((name!("memory"), Attr::text("none"))))),
    ("memory_effects", Custom(memory)),
    ("no_infs_fp_math", Text("no-infs-fp-math")),
    ("no_inline", Word("noinline")),
    ("no_nans_fp_math", Text("no-nans-fp-math")),
    ("no_signed_zeros_fp_math", Text("no-signed-zeros-fp-math")),
    ("no_unwind", Word("nounwind")),
    ("optimize_none", Word("optnone")),
    ("prefer_vector_width", Text("prefer-vector-width")),
    ("reciprocal_estimates", Text("reciprocal-estimates")),
    ("reqd_work_group_size", Refused),
    ("target_cpu", Text("target-cpu")),
    ("target_features", Custom(target_features)),
    ("tune_cpu", Text("tune-cpu")),
    ("uwtable_kind", Custom(|kind| unwind_table(keywords(kind, "#llvm.uwtableKind<")?))),
    ("vec_type_hint", Refused),
    ("vscale_range", Custom(vector_scale)),
    ("will_return", Word("willreturn")),
    ("work_group_size_hint", Refused),
];

/// LLVM's attributes of a function that have no value. Any other word names a string attribute.
const WORDS: &str = "alwaysinline builtin cold convergent coro_elide_safe \
    coro_only_destroy_when_complete disable_sanitizer_instrumentation fn_ret_thunk_extern hot \
    hybrid_patchable inlinehint jumptable minsize mustprogress naked nobuiltin nocallback \
    nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree noimplicitfloat noinline \
    nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds \
    nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone \
    optsize presplitcoroutine returns_twice safestack sanitize_address sanitize_alloc_token \
    sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability \
    sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack \
    skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp willreturn";

/// Mirrors the properties, and the attributes that become properties when a `func.func` is lowered.
pub(in crate::dialects) fn mirror_hints(written: &mut Written) {
    let mut operator = written.operator;
    let mut hints = Vec::new();
    for &(property, value) in written.properties.iter().chain(&written.attributes) {
        if property == name!("passthrough") {
            for &item in value.items() {
                match passed_through(item) {
                    Some(hint) => hints.push(hint),
                    None => operator = operator.refused("LLVM lacks an entry of its `passthrough`"),
                }
            }
        } else if property == name!("function_entry_count") {
            let count = int(Type::I64, value.as_int().unwrap_or(0));
            let profile = Attr::list(&[Attr::string("function_entry_count"), count]);
            operator = operator.with_attribute(key::PROFILE, profile);
        } else if let Some(row) = PROPERTIES.iter().find(|row| row.0.as_bytes() == property.bytes())
        {
            match row.1 {
                Word(word) => hints.push((Name::new(word), Attr::UNIT)),
                Text(name) => hints.push(text_attribute(name, text_of(value))),
                Custom(translate) => hints.extend(translate(value)),
                Refused => operator = operator.refused(&format!("`{property}` is not translated")),
            }
        }
    }
    // LLVM lists the string attributes last.
    hints.sort_by_key(|entry| (entry.0.bytes().starts_with(b"\""), entry.0.bytes()));
    hints.dedup_by_key(|entry| entry.0);
    if !hints.is_empty() {
        operator = operator.with_attribute(key::FUNCTION_ATTRIBUTES, Attributes::new(&hints));
    }
    written.operator = operator;
}

fn text_attribute(name: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Entry {
    (Name::new([b"\"", name.as_ref()].concat()), Attr::string(value))
}

fn text_of(value: Attr) -> &'static [u8] {
    match value.as_int() {
        Some(0) => b"false",
        Some(_) => b"true",
        None => value.as_name().map_or(b"", Name::bytes),
    }
}

/// `"word"` or `["name", "value"]`.
fn passed_through(item: Attr) -> Option<Entry> {
    let (name, value) = match *item.items() {
        [name, value] => (name.as_name()?, value.as_name()?.text()),
        _ => (item.as_name()?, "".into()),
    };
    if WORDS.split_whitespace().any(|word| word.as_bytes() == name.bytes()) {
        return value.is_empty().then_some((name, Attr::UNIT));
    }
    // The value of one of LLVM's own attributes is the number that it is stored as.
    let number = value.parse::<u64>().ok();
    let value = match name.bytes() {
        b"alignstack" => Attr::int(number.filter(|bytes| bytes.is_power_of_two())? as i64),
        b"allocsize" => match (number? >> 32, number? as u32) {
            (size, u32::MAX) => Attr::text(size.to_string()),
            (size, count) => Attr::text(format!("{size},{count}")),
        },
        b"allockind" => {
            let bits = number?;
            let kinds = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];
            let kinds = kinds.into_iter().enumerate().filter(|kind| bits >> kind.0 & 1 == 1);
            let kinds: Vec<&str> = kinds.map(|kind| kind.1).collect();
            Attr::text(format!("\"{}\"", kinds.join(",")))
        }
        b"uwtable" => return unwind_table(if number == Some(1) { b"sync" } else { b"async" }),
        b"memory" | b"vscale_range" | b"readnone" | b"readonly" | b"writeonly" => return None,
        _ => return Some(text_attribute(name.bytes(), value.as_bytes())),
    };
    Some((name, value))
}

fn frame_pointer(kind: Attr) -> Option<Entry> {
    Some(text_attribute("frame-pointer", Record::of(kind)?.at(0)?.text()?.bytes()))
}

fn target_features(features: Attr) -> Option<Entry> {
    let record = Record::of(features)?;
    let features: Vec<&[u8]> =
        record.at(0)?.items().iter().filter_map(Term::text).map(Name::bytes).collect();
    Some(text_attribute("target-features", features.join(&b',')))
}

fn unwind_table(kind: &[u8]) -> Option<Entry> {
    match kind {
        b"sync" => Some((name!("uwtable"), Attr::text("sync"))),
        b"async" => Some((name!("uwtable"), Attr::UNIT)),
        _ => None,
    }
}

fn vector_scale(range: Attr) -> Option<Entry> {
    let range = Record::of(range)?;
    let least = range.get("minRange")?.number()?;
    let most = range.get("maxRange")?.number()?;
    Some((name!("vscale_range"), Attr::text(format!("{least},{most}"))))
}

/// The access to all other memory, then each kind of memory that differs from it.
fn memory(effects: Attr) -> Option<Entry> {
    const KINDS: [(&str, &str); 5] = [
        ("argMem", "argmem"),
        ("inaccessibleMem", "inaccessiblemem"),
        ("errnoMem", "errnomem"),
        ("targetMem0", "target_mem0"),
        ("targetMem1", "target_mem1"),
    ];
    let effects = Record::of(effects)?;
    let other = effects.get("other")?.text()?;
    let mut parts = Vec::new();
    for (field, kind) in KINDS {
        if let Some(access) = effects.get(field).and_then(Term::text)
            && access != other
        {
            parts.push(format!("{kind}: {access}"));
        }
    }
    if parts.is_empty() || other != name!("none") {
        parts.insert(0, other.to_string());
    }
    Some((name!("memory"), Attr::text(parts.join(", "))))
}
