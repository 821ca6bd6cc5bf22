//! The parameters of passes, as in `sroa<modify-cfg>` and `canonicalize{top-down=true}`.
//!
//! clave's passes have no settings. So a parameter is accepted only if it asks for nothing: it
//! spells a default, or tunes an analysis or a check. Any other is refused by name.

use clave_ir::Diagnostic;

use crate::files::wrong_call;

/// The accepted parameters, by the start of a pass's name.
#[rustfmt::skip]
const ACCEPTED: &[(&str, &[&str])] = &[
    ("canonicalize", &[
        "top-down=true", "region-simplify=normal", "max-iterations=10", "max-num-rewrites=-1",
        "test-convergence=false",
    ]),
    ("convert-", LOWERING),
    ("early-cse", &["memssa"]),
    ("finalize-memref-to-llvm", LOWERING),
    ("gvn", &["pre", "load-pre", "memdep", "memoryssa", "no-memoryssa"]),
    ("instcombine", &["no-verify-fixpoint", "verify-fixpoint", "max-iterations=1"]),
    ("licm", &["allowspeculation"]),
    ("loop-rotate", &["header-duplication", "no-prepare-for-lto"]),
    ("loop-unroll", &["O2"]),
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

/// Refuses the first of `parameters` that the pass `name` would ignore.
pub fn check(name: &str, parameters: &str) -> Result<(), Diagnostic> {
    let row = ACCEPTED.iter().find(|(start, _)| name.starts_with(start));
    let accepted = row.map_or(&[][..], |row| row.1);
    for parameter in parameters.split([' ', '\t', '\n', ';']).filter(|word| !word.is_empty()) {
        if !accepted.iter().any(|known| is_same(known, parameter)) {
            let message = format!("`{parameter}` is not supported for `{name}`");
            return Err(wrong_call(message, "clave has only the pass's default behaviour"));
        }
    }
    Ok(())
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
