//! From the body of a function to its machine code.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};

use clave_ir::machine::CodeContext;
use clave_ir::{Body, Name, Symbol, key, name};
use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;

use crate::code::Code;
use crate::legalize::legalize;
use crate::machine::Processor;
use crate::translate::{Outline, Source, translate};
use crate::unsupported::{Result, Unsupported, refuse, refuse_module};
use crate::{Options, assemble};

/// The attributes of a function that ask for code which only LLVM makes.
const FOREIGN_ATTRIBUTES: [&str; 25] = [
    "alignstack",
    "noimplicitfloat",
    "\"stackrealign",
    "\"use-soft-float",
    "\"sign-return-address",
    "\"branch-target-enforcement",
    "\"no_caller_saved_registers",
    "fn_ret_thunk_extern",
    "naked",
    "ssp",
    "sspstrong",
    "sspreq",
    "safestack",
    "shadowcallstack",
    "speculative_load_hardening",
    "\"instrument-function-exit",
    "\"instrument-function-exit-inlined",
    "\"instrument-function-entry",
    "\"instrument-function-entry-inlined",
    "\"fentry-call",
    "\"patchable-function-entry",
    "\"function-instrument",
    "\"split-stack",
    "\"zero-call-used-regs",
    "noredzone",
];

thread_local! {
    /// Keeps Cranelift's allocations from one function to the next.
    static CONTEXT: RefCell<Option<Context>> = const { RefCell::new(None) };
}

/// The machine code of a function, and the symbols that it refers to by index.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Function {
    pub code: Code,
    /// What the code is stored under.
    pub key: u128,
    pub symbols: Vec<Symbol>,
}

pub(crate) fn compile(
    symbol: Symbol,
    body: &Body,
    asker: &dyn CodeContext,
    options: Options,
) -> Result<Function> {
    let declarations = asker.declarations();
    check_header(body)?;
    let legal = legalize(body, options.machine, declarations)?;
    let source = match &legal {
        Some((body, trace)) => Source { symbol, body, trace: Some(trace), declarations, options },
        None => Source { symbol, body, trace: None, declarations, options },
    };
    let mut context = CONTEXT.take().unwrap_or_else(Context::new);
    context.clear();
    let translation = translate(source, &mut context.func)?;
    let attributes = body.operator(body.root()).attributes.of_function();
    let processor = Processor::new(options.machine, attributes, options.runs_here);

    let outline = &translation.outline;
    let key = fingerprint(&(&context.func.stencil, processor, outline));
    let code = match asker.load(key).and_then(|bytes| Code::decode(&bytes)) {
        Some(code) => code,
        None => {
            let code = generate(&mut context, processor, outline)?;
            asker.store(key, code.encode());
            code
        }
    };
    CONTEXT.set(Some(context));
    let mut symbols = translation.symbols;
    symbols.extend(code.libraries.iter().map(|name| Symbol::external(Name::new(name))));
    Ok(Function { code, key, symbols })
}

fn check_header(body: &Body) -> Result<()> {
    let attributes = body.operator(body.root()).attributes;
    if attributes.has(name!("$prefix")) || attributes.has(name!("$prologue")) {
        return refuse("data in front of a function's code");
    }
    if attributes.has(key::GARBAGE_COLLECTOR) {
        return refuse("a function with a garbage collector");
    }
    for &(key, value) in attributes.of_function().entries() {
        if value.as_name().is_some_and(|value| matches!(value.bytes(), b"false" | b"none")) {
            continue;
        }
        if key.bytes().starts_with(b"sanitize_") || key == name!("presplitcoroutine") {
            return refuse_module(format!("the attribute `{key}`"));
        }
        if FOREIGN_ATTRIBUTES.iter().any(|word| word.as_bytes() == key.bytes()) {
            return refuse(format!("the attribute `{}`", key.text().trim_start_matches('"')));
        }
    }
    Ok(())
}

fn generate(context: &mut Context, processor: Processor, outline: &Outline) -> Result<Code> {
    let isa = processor.isa();
    if let Err(error) = context.compile(&*isa, &mut ControlPlane::default()) {
        let reason = cranelift_codegen::print_errors::pretty_error(error.func, error.inner);
        return Err(Unsupported::new(format!("this function ({reason})")));
    }
    let compiled = context.compiled_code().expect("it has just been compiled");
    assemble::assemble(compiled, outline, processor.machine)
}

/// A hash that is the same in every run, for a value that holds no interned handle.
fn fingerprint(value: &impl Hash) -> u128 {
    /// Hashing all bytes at once is several times as fast as feeding each field to the hasher.
    struct Bytes(Vec<u8>);

    impl Hasher for Bytes {
        fn write(&mut self, bytes: &[u8]) {
            self.0.extend_from_slice(bytes);
        }

        fn finish(&self) -> u64 {
            xxhash_rust::xxh3::xxh3_64(&self.0)
        }
    }

    let mut bytes = Bytes(Vec::with_capacity(4096));
    (cranelift_codegen::VERSION, value).hash(&mut bytes);
    xxhash_rust::xxh3::xxh3_128(&bytes.0)
}

/// The number that stands for the address of a block. It is never null.
pub(crate) fn label_number(labels: &[Name], label: Name) -> i64 {
    labels.iter().position(|&other| other == label).unwrap_or(labels.len()) as i64 + 1
}
