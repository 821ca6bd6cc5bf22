//! Whether code for one set of target features may run as part of a function for another.

use clave_ir::{Attr, Attributes, Name, name, recent};

/// What each feature or processor directly implies, at least. A name that two architectures share
/// has the implications of both.
const IMPLIED: &[(&str, &str)] = &[
    // x86
    ("sse2", "sse"),
    ("sse3 pclmul sha gfni", "sse2"),
    ("ssse3 sse4a", "sse3"),
    ("sse4.1", "ssse3"),
    ("sse4.2", "sse4.1"),
    ("avx", "sse4.2"),
    ("avx2 fma f16c", "avx"),
    ("avxvnni avxifma avxvnniint8 avxvnniint16 avxneconvert sha512 sm4", "avx2"),
    ("vaes", "aes avx2"),
    ("vpclmulqdq", "pclmul avx"),
    ("fma4", "avx sse4a"),
    ("xop", "fma4"),
    ("avx512f", "avx2 fma f16c"),
    ("avx512bw avx512cd avx512dq avx512vl avx512ifma avx512vnni avx512vpopcntdq", "avx512f"),
    ("avx512vbmi avx512vbmi2 avx512bitalg avx512bf16 avx512fp16", "avx512bw"),
    ("xsavec xsaveopt xsaves", "xsave"),
    ("cx16", "cx8"),
    ("x86-64", "cmov cx8 fxsr mmx sse2 x87"),
    ("x86-64-v2", "x86-64 crc32 cx16 popcnt sahf sse4.2"),
    ("x86-64-v3", "x86-64-v2 avx2 bmi bmi2 f16c fma lzcnt movbe xsave"),
    ("x86-64-v4", "x86-64-v3 avx512bw avx512cd avx512dq avx512vl"),
    ("core2 penryn", "x86-64 cx16 sahf ssse3"),
    ("nehalem westmere silvermont goldmont tremont", "x86-64-v2"),
    ("sandybridge ivybridge btver2", "x86-64-v2 avx pclmul xsave"),
    ("haswell broadwell", "x86-64-v3 pclmul"),
    ("skylake alderlake raptorlake meteorlake arrowlake lunarlake", "x86-64-v3 adx aes pclmul"),
    ("znver1 znver2 znver3", "x86-64-v3 adx aes pclmul sha"),
    ("skylake-avx512 cascadelake cooperlake", "x86-64-v4 adx aes pclmul"),
    (
        "icelake-client icelake-server tigerlake rocketlake",
        "x86-64-v4 adx gfni sha vaes vpclmulqdq",
    ),
    (
        "sapphirerapids emeraldrapids graniterapids znver4 znver5",
        "x86-64-v4 adx gfni sha vaes vpclmulqdq",
    ),
    // AArch64
    ("neon fullfp16", "fp-armv8"),
    ("generic sha2 dotprod rdm i8mm", "neon"),
    ("sha3", "sha2"),
    ("sve fp16fml", "fullfp16"),
    ("sve2", "sve"),
    ("apple-m1 apple-m2 apple-m3 apple-m4", "generic aes crc dotprod fp16fml lse rdm sha3"),
    ("neoverse-n1 neoverse-v1 neoverse-n2 neoverse-v2", "generic crc dotprod fullfp16 lse rdm"),
    // Both
    ("aes", "sse2 neon"),
];
/// The features that change what code means, and do not merely allow more.
const MODES: [&str; 4] = ["thumb-mode", "soft-float", "16bit-mode", "32bit-mode"];

/// Whether a function with the attributes `caller` has all that `callee` needs.
pub(super) fn are_provided(caller: Attributes, callee: Attributes) -> bool {
    let pair = (Request::of(caller), Request::of(callee));
    pair.0 == pair.1
        || recent!((Request, Request) => bool, pair, |(caller, callee)| caller.covers(callee))
}

/// Whether the two may be compiled for different instruction sets.
pub(super) fn differ(caller: Attributes, callee: Attributes) -> bool {
    Request::of(caller) != Request::of(callee)
}

/// What a function asks of the target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Request {
    processor: Option<Name>,
    /// Such as `+avx2,-fma`.
    features: Option<Name>,
}

impl Request {
    fn of(attributes: Attributes) -> Self {
        let text = |word| attributes.get(word).and_then(Attr::as_name);
        Self { processor: text(name!("\"target-cpu")), features: text(name!("\"target-features")) }
    }

    fn covers(self, callee: Self) -> bool {
        let given = self.enabled();
        let needed = callee.enabled();
        let processors = closure(text(self.processor));
        // A processor may have features that the table lacks, so what one turns off, both must.
        (callee.processor.is_none() || processors.contains(&text(callee.processor)))
            && needed.iter().all(|feature| given.contains(feature))
            && self.switches().all(|switch| {
                switch.starts_with('+') || callee.switches().any(|other| other == switch)
            })
            && MODES.iter().all(|mode| given.contains(mode) == needed.contains(mode))
    }

    fn switches(self) -> impl Iterator<Item = &'static str> {
        text(self.features).split(',').filter(|switch| !switch.is_empty())
    }

    /// The features that are on. Turning one off also turns off those that imply it.
    fn enabled(self) -> Vec<&'static str> {
        let mut enabled = closure(text(self.processor));
        for switch in self.switches() {
            match switch.strip_prefix('-') {
                Some(feature) if enabled.contains(&feature) => {
                    enabled.retain(|other| !closure(other).contains(&feature))
                }
                Some(_) => {}
                None => enabled.extend(closure(switch.trim_start_matches('+'))),
            }
        }
        enabled
    }
}

fn text(name: Option<Name>) -> &'static str {
    name.and_then(|name| std::str::from_utf8(name.bytes()).ok()).unwrap_or_default()
}

/// `feature` and all that it implies.
fn closure(feature: &'static str) -> Vec<&'static str> {
    let mut features = Vec::from_iter(feature.split_terminator(' '));
    let mut done = 0;
    while let Some(&feature) = features.get(done) {
        for (_, implied) in
            IMPLIED.iter().filter(|row| row.0.split(' ').any(|name| name == feature))
        {
            for other in implied.split(' ') {
                if !features.contains(&other) {
                    features.push(other);
                }
            }
        }
        done += 1;
    }
    features
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(caller: [&str; 2], callee: [&str; 2]) -> bool {
        let request = |[processor, features]: [&str; 2]| Request {
            processor: Some(Name::new(processor)),
            features: Some(Name::new(features)),
        };
        request(caller).covers(request(callee))
    }

    #[test]
    fn features_and_processors_imply_others() {
        assert!(covers(["x86-64", "+avx2"], ["x86-64", "+ssse3,+sse2"]));
        assert!(covers(["znver3", ""], ["x86-64", "+avx2,+bmi2"]));
        assert!(covers(["generic", "+v8a"], ["generic", "+neon"]));
        assert!(!covers(["x86-64", "+avx"], ["x86-64", "+avx2"]));
        assert!(!covers(["x86-64", ""], ["haswell", ""]));
    }

    #[test]
    fn a_feature_that_is_turned_off_takes_others_with_it() {
        assert!(!covers(["haswell", "-avx"], ["haswell", "-avx,+fma"]));
        assert!(!covers(["haswell", "-rdrnd"], ["haswell", ""]));
        assert!(covers(["haswell", "-avx512f"], ["haswell", "-avx512f,+avx2"]));
    }
}
