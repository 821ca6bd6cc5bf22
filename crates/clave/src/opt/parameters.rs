//! The parameters of passes, as in `sroa<modify-cfg>` and `canonicalize{top-down=true}`.
//!
//! A parameter may ask for nothing: it spells a default, or tunes an analysis or a check. The rest
//! choose a variant, which is a pass named `NAME=A B` with the parameters in alphabetical order. If
//! there is none, they are refused by name.

use clave_db::Pass;
use clave_ir::Diagnostic;

use crate::Tool;
use crate::files::wrong_call;

/// The accepted parameters, by the start of a pass's name.
#[rustfmt::skip]
const ACCEPTED: &[(&str, &[&str])] = &[
    ("canonicalize", &[
        "top-down=true", "region-simplify=normal", "max-iterations=10", "max-num-rewrites=-1",
        "test-convergence=false",
    ]),
    ("convert-vector-to-scf", &["full-unroll=true", "full-unroll=false", "target-rank=1"]),
    ("convert-", LOWERING),
    ("early-cse", &["memssa"]),
    ("finalize-memref-to-llvm", LOWERING),
    ("gvn", &["pre", "load-pre", "memdep", "memoryssa", "no-memoryssa"]),
    ("instcombine", &["no-verify-fixpoint", "verify-fixpoint", "max-iterations=1"]),
    ("licm", &["allowspeculation"]),
    ("loop-rotate", &["header-duplication", "no-prepare-for-lto"]),
    ("loop-unroll", &["O2"]),
    ("one-shot-bufferize", &[
        "allow-return-allocs-from-loops=true", "allow-unknown-ops=true", "buffer-alignment=64",
        "bufferize-function-boundaries=false", "function-boundary-type-conversion=infer-layout-map",
        "unknown-type-conversion=fully-dynamic-layout-map",
    ]),
    ("simplifycfg", &[
        "bonus-inst-threshold=1", "keep-loops", "speculate-blocks", "simplify-cond-branch",
        "no-sink-common-insts", "no-hoist-common-insts", "no-speculate-unpredictables",
    ]),
    ("sroa", &["modify-cfg"]),
];

const LOWERING: &[&str] = &[
    "index-bitwidth=0",
    "index-bitwidth=64",
    "use-aligned-alloc=false",
    "use-bare-ptr-memref-call-conv=false",
    "use-generic-functions=false",
];

/// The pass `name`, or its variant for `parameters`.
pub fn choose(tool: &Tool, name: &str, parameters: &str) -> Result<&'static Pass, Diagnostic> {
    let plain = tool.pass(name)?;
    let row = ACCEPTED.iter().find(|(start, _)| name.starts_with(start));
    let accepted = row.map_or(&[][..], |row| row.1);
    let mut choices: Vec<_> = parameters
        .split([' ', '\t', '\n', ';'])
        .filter(|word| !word.is_empty() && !accepted.iter().any(|known| is_same(known, word)))
        .collect();
    choices.sort_unstable();
    if choices.is_empty() {
        return Ok(plain);
    }
    let variant = |choices: &[&str]| {
        let words: Vec<_> = choices.iter().map(|choice| without_true(choice)).collect();
        tool.pass(&format!("{name}={}", words.join(" ")))
    };
    variant(&choices).map_err(|_| {
        let refused = choices.iter().find(|&&choice| variant(&[choice]).is_err());
        let refused = refused.map_or_else(|| choices.join(" "), ToString::to_string);
        let message = format!("`{refused}` is not supported for `{name}`");
        wrong_call(message, "clave has only the pass's default behaviour")
    })
}

fn without_true(parameter: &str) -> &str {
    ["=true", "=1"].iter().find_map(|value| parameter.strip_suffix(value)).unwrap_or(parameter)
}

/// MLIR has several spellings for true and false.
fn is_same(known: &str, parameter: &str) -> bool {
    match (known.split_once('='), parameter.split_once('=')) {
        (Some((name, "true")), None) => name == parameter,
        (Some((name, "true")), Some((given, "1"))) => name == given,
        (Some((name, "false")), Some((given, "0"))) => name == given,
        _ => known == parameter,
    }
}
