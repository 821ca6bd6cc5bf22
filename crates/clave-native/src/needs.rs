//! The passes of LLVM's that some IR needs before a code generator.
//!
//! A front end leaves sanitizers, coverage counters and coroutines to its optimizer. A code
//! generator would ignore the first kind and stop at the others.

use std::collections::BTreeSet;

use clave_ir::format::Assembly;
use clave_ir::{Diagnostic, Name};

use self::Sign::{Attribute, Symbol};

/// What tells that a module needs something.
enum Sign {
    /// A defined function has this attribute.
    Attribute(&'static str),
    /// The name of a symbol starts so.
    Symbol(&'static str),
}

struct Need {
    sign: Sign,
    /// A symbol which tells that the passes have run already.
    done: Option<&'static str>,
    passes: &'static str,
    /// Whether the passes make tables for the module, and so must see all of it.
    is_whole: bool,
}

const fn lowering(sign: Sign, passes: &'static str) -> Need {
    Need { sign, done: None, passes, is_whole: false }
}

const fn sanitizer(attribute: &'static str, done: &'static str, passes: &'static str) -> Need {
    Need { sign: Attribute(attribute), done: Some(done), passes, is_whole: true }
}

/// In the order in which they run.
#[rustfmt::skip]
const NEEDS: &[Need] = &[
    lowering(Attribute("\"instrument-function-entry"), "function(ee-instrument)"),
    lowering(Attribute("\"instrument-function-exit"), "function(ee-instrument)"),
    Need { sign: Symbol("llvm.instrprof."), done: None, passes: "instrprof", is_whole: true },
    lowering(Symbol("llvm.coro."), "coro-early,cgscc(coro-split),coro-cleanup"),
    lowering(Symbol("llvm.matrix."), "function(lower-matrix-intrinsics)"),
    lowering(Symbol("llvm.experimental.guard"), "function(lower-guard-intrinsic)"),
    lowering(Symbol("llvm.experimental.widenable."), "function(lower-widenable-condition)"),
    lowering(Symbol("llvm.allow.sanitize."), "function(lower-allow-check)"),
    lowering(Attribute("sanitize_alloc_token"), "alloc-token"),
    lowering(Symbol("llvm.alloc.token."), "alloc-token"),
    sanitizer("sanitize_memory", "__msan_init", "msan<eager-checks>"),
    sanitizer("sanitize_thread", "__tsan_init", "tsan-module,function(tsan)"),
    sanitizer("sanitize_type", "__tysan_init", "tysan"),
    sanitizer("sanitize_numerical_stability", "__nsan_init", "nsan"),
    sanitizer("sanitize_realtime", "__rtsan_ensure_initialized", "rtsan"),
    sanitizer("sanitize_realtime_blocking", "__rtsan_ensure_initialized", "rtsan"),
    sanitizer("sanitize_address", "__asan_init", "asan<use-after-scope>"),
    sanitizer("sanitize_hwaddress", "__hwasan_init", "hwasan"),
];

/// The intrinsics that only LLVM's own link-time optimization gives a meaning.
const LINK_TIME_ONLY: [&str; 3] =
    ["llvm.type.test", "llvm.public.type.test", "llvm.type.checked.load"];

/// What a module needs.
pub(crate) struct Needs {
    /// A pipeline for LLVM, which is empty for most modules.
    pub passes: String,
    /// Whether the module must stay in one piece.
    pub is_whole: bool,
    /// Whether `--coverage` has been carried out. That cannot be done after optimization.
    pub has_gcov_counters: bool,
}

impl Needs {
    pub(crate) fn of(assembly: &Assembly<'_>) -> Result<Self, Diagnostic> {
        let mut reserved = rustc_hash::FxHashSet::default();
        let mut attribute_sets = rustc_hash::FxHashSet::default();
        for item in assembly.items {
            let name = item.entry.name.bytes();
            if name.starts_with(b"llvm.") || name.starts_with(b"__") {
                reserved.insert(name);
            }
            // Lowering calls intrinsics that no item declares.
            if assembly.files[item.file as usize].described().is_some() {
                let used = item.encoded.symbols().into_iter().map(|symbol| symbol.stem().bytes());
                reserved.extend(used.filter(|name| name.starts_with(b"llvm.")));
            }
            if item.declaration.defined && item.declaration.is_function() {
                attribute_sets
                    .insert((item.file, item.declaration.operator.attributes.of_function()));
            }
        }
        let has_symbol =
            |start: &str| reserved.iter().any(|name| name.starts_with(start.as_bytes()));
        if let Some(name) = LINK_TIME_ONLY.into_iter().find(|name| has_symbol(name)) {
            let error =
                Diagnostic::error("clave::unsupported", format!("`@{name}` needs LLVM's own LTO"));
            return Err(error.help("compile without -fsanitize=cfi and -fwhole-program-vtables"));
        }
        let mut passes = Vec::new();
        let mut is_whole = false;
        for need in NEEDS {
            let is_asked = match need.sign {
                Attribute(key) => {
                    let key = Name::new(key);
                    let with_key =
                        attribute_sets.iter().filter(|(_, attributes)| attributes.has(key));
                    is_pending(assembly, need, with_key.map(|&(file, _)| file).collect())?
                }
                Symbol(start) => has_symbol(start),
            };
            if is_asked && !passes.contains(&need.passes) {
                passes.push(need.passes);
                is_whole |= need.is_whole;
            }
        }
        Ok(Self {
            passes: passes.join(","),
            is_whole,
            has_gcov_counters: has_symbol("__llvm_gcov"),
        })
    }
}

/// Whether the passes of `need` have yet to run on the `files` that ask for them. They see the
/// whole module, so the files must agree.
fn is_pending(
    assembly: &Assembly<'_>,
    need: &Need,
    files: BTreeSet<u32>,
) -> Result<bool, Diagnostic> {
    let Some(done) = need.done.map(Name::new) else { return Ok(!files.is_empty()) };
    let is_done = |&&file: &&u32| {
        assembly.files[file as usize].entries().iter().any(|entry| entry.name == done)
    };
    let finished = files.iter().filter(is_done).count();
    if finished > 0 && finished < files.len() {
        let message =
            format!("`{}` has run on some of the files, and not on the others", need.passes);
        let help = "compile all or none of them with `-Xclang -disable-llvm-passes`";
        return Err(Diagnostic::error("clave::unsupported", message).help(help));
    }
    Ok(finished < files.len())
}

#[cfg(test)]
mod tests {
    use clave_db::{Database, Language, Options};

    use super::*;

    #[test]
    fn an_intrinsic_that_lowering_calls_gets_its_pass() {
        let source = "llvm.func @turn(%a: vector<4xf32>) -> vector<4xf32> {
          %b = llvm.intr.matrix.transpose %a {rows = 2 : i32, columns = 2 : i32}
            : vector<4xf32> into vector<4xf32>
          llvm.return %b : vector<4xf32>
        }";
        let mut database =
            Database::new(Options { emit: Some(Language::Llvm), ..Options::default() });
        database.set_source("turn.mlir", source);
        let build =
            database.own_snapshot().build_with(|assembly| Ok(Needs::of(assembly)?.passes)).unwrap();
        assert_eq!(build.outputs[0].bytes, "function(lower-matrix-intrinsics)");
    }
}
