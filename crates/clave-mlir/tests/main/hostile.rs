//! Faulty input gets a located error, and never a panic.

use clave_db::Level;

use crate::{SAMPLES, build, options, round_trip};

#[test]
fn deep_nesting_is_refused() {
    const DEPTH: usize = 50_000;
    let nest = |before: &str, open: &str, inner: &str, close: &str, after: &str| {
        [before, &open.repeat(DEPTH), inner, &close.repeat(DEPTH), after].concat()
    };
    let sources = [
        nest("", "module {", "", "}", ""),
        nest("", "\"a.b\"() ({", "", "}) : () -> ()", ""),
        nest("#a = ", "[", "", "]", ""),
        nest("#a = ", "{a = ", "1", "}", ""),
        nest("!a = ", "tuple<", "", ">", ""),
        nest("!a = ", "(", "i1", ") -> ()", ""),
        nest("!a = !llvm.", "array<1 x ", "i1", ">", ""),
        nest("#a = dense<", "[", "1", "]", "> : tensor<1xi8>"),
        nest("#a = affine_map<() -> (", "(", "1", ")", ")>"),
        nest("#a = loc(", "fused[", "unknown", "]", ")"),
    ];
    for source in sources {
        assert!(round_trip(&source).unwrap_err().contains("nested deeper"), "{source:.40}");
    }
}

#[test]
fn aliases_cannot_blow_up() {
    let chain = |length, value: fn(usize) -> String| {
        (0..length).fold("#a0 = 1\n".to_owned(), |text, index| {
            format!("{text}#a{} = {}\n", index + 1, value(index))
        })
    };
    assert!(
        round_trip(chain(60, |index| format!("[#a{index}, #a{index}]")))
            .unwrap_err()
            .contains("too large")
    );
    assert!(
        round_trip(chain(600, |index| format!("[#a{index}]"))).unwrap_err().contains("too deep")
    );
}

#[test]
fn damaged_text_is_read_or_refused_at_a_place() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..600 {
        let sample = SAMPLES[random.usize(..SAMPLES.len())];
        let mut words: Vec<_> = sample.split_inclusive([' ', '<', '(', '[', ',']).collect();
        let at = random.usize(..words.len());
        let other = words[random.usize(..words.len())];
        match random.u8(..4) {
            0 => drop(words.remove(at)),
            1 => words.insert(at, other),
            2 => words[at] = other,
            _ => words.truncate(at),
        }
        let source = words.concat();
        let build = build(options(Level::O0), &[source.as_bytes()]);
        for report in &build.reports {
            assert!(
                !report.excerpts.is_empty() && report.code != "clave::internal",
                "{}\n{source}",
                report.message
            );
        }
        if let Some(output) = build.text() {
            assert!(round_trip(output).is_ok(), "{source}\n{output}");
        }
    }
}
