//! The functions of MLIR's run-time libraries, so that a program needs no MLIR installed.
//!
//! `printF32` is defined here as `clave.printF32`. A function that uses it refers weakly to the
//! original name, and takes clave's version only if no library has that name when the program is
//! loaded. That needs ELF's weak references, so other targets get nothing.

use std::sync::{LazyLock, OnceLock};

use clave_ir::lower::{Emitter, index_type, lowered_signature};
use clave_ir::{
    Attr, Body, Constant, Editor, Linkage, Name, ObjectFormat, Opcode, Operator, Predicate,
    Spelling, Symbol, Type, key,
};
use clave_mlir::types::{Container, Shaped, is_tensor};
use clave_passes::Environment;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::convert::convert_item;
use crate::translate::drop_properties;

/// The end of the names of `printMemref`, with the element's type and the function that prints one.
static ELEMENTS: [(&str, &str, &str); 11] = [
    ("BF16", "i16", "printBF16"),
    ("C32", "vector<2xf32>", "print_complex32"),
    ("C64", "vector<2xf64>", "print_complex64"),
    ("F16", "i16", "printF16"),
    ("F32", "f32", "printF32"),
    ("F64", "f64", "printF64"),
    ("I16", "i16", "print_i16"),
    ("I32", "i32", "print_i32"),
    ("I64", "i64", "printI64"),
    ("I8", "i8", "print_character"),
    ("Ind", "!index", "print_index"),
];

/// How the names of the functions start, which spares most programs reading the library.
const PREFIXES: [&str; 5] =
    ["print", "rtclock", "memrefCopy", "_mlir_ciface_print", "_mlir_ciface_nanoTime"];

type Library = FxHashMap<Symbol, Body>;

fn library(index: Type) -> Option<&'static Library> {
    static LIBRARIES: LazyLock<[OnceLock<Library>; 2]> = LazyLock::new(Default::default);
    let position = [Type::I32, Type::I64].iter().position(|&ty| ty == index)?;
    Some(LIBRARIES[position].get_or_init(|| {
        let mut text = format!("!index = {index:?}\n{}", include_str!("library.mlir"));
        for (suffix, element, printer) in ELEMENTS {
            let functions = include_str!("element.mlir").replace("SUFFIX", suffix);
            text += &functions.replace("ELEMENT", element).replace("PRINTER", printer);
        }
        clave_mlir::read_items(&text).into_iter().collect()
    }))
}

/// clave's version of a function that the module does not define.
#[derive(Clone, Copy)]
struct Substitute {
    symbol: Symbol,
    signature: Type,
    library: &'static Library,
}

impl Substitute {
    fn of(original: Symbol, environment: &dyn Environment) -> Option<Self> {
        let name = original.external_name()?;
        if !PREFIXES.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
            || name == b"printf"
            || environment.target().object_format() != ObjectFormat::Elf
        {
            return None;
        }
        let library = library(index_type(environment))?;
        let symbol = Symbol::external(Name::new([b"clave.", name].concat()));
        let body = library.get(&symbol)?;
        let signature = body.operator(body.root()).subject;
        // A function of another type only happens to have the name.
        let fits = environment.declaration(original).is_none_or(|declared| {
            !declared.defined
                && lowered_signature(with_buffers(declared.operator.subject), environment)
                    == signature
        });
        (fits && !name.starts_with(b"print_")).then_some(Self { symbol, signature, library })
    }

    /// Adds it to the module, with all of the library that it uses.
    fn add(self, editor: &mut Editor, environment: &dyn Environment) {
        let mut seen = FxHashSet::default();
        let mut pending = vec![self.symbol];
        while let Some(symbol) = pending.pop() {
            if let Some(body) = self.library.get(&symbol)
                && seen.insert(symbol)
            {
                pending.extend(body.symbols());
                let mut item = Editor::new(body.clone());
                convert_item(&mut item, symbol, environment);
                drop_properties(&mut item);
                editor.add_item(symbol, item.finish().0);
            }
        }
    }
}

/// `signature` as bufferization leaves it, so that `printMemrefF32` may be declared for tensors.
fn with_buffers(signature: Type) -> Type {
    let buffer = |&ty: &Type| match Shaped::of(ty) {
        Some(shaped) if is_tensor(ty) => {
            Shaped { container: Container::MemRef, ..shaped }.to_type()
        }
        _ => ty,
    };
    let parameters: Vec<Type> = signature.parameters().iter().map(buffer).collect();
    Type::function(&parameters, signature.results(), signature.is_variadic())
}

fn weak(function: Operator) -> Operator {
    function.with_attribute(key::LINKAGE, Attr::text(Linkage::ExternWeak.word()))
}

/// Lets the function `symbol` fall back on clave's versions of what it uses, or makes it weak if it
/// is the declaration of one of those.
pub(crate) fn supply(editor: &mut Editor, symbol: Symbol, environment: &dyn Environment) {
    let root = editor.root();
    let Some(start) = editor.entry().and_then(|entry| editor.first_op(entry)) else {
        if Substitute::of(symbol, environment).is_some() {
            editor.set_operator(root, weak(*editor.operator(root)));
        }
        return;
    };
    let used: Vec<Symbol> = editor.constants().iter().filter_map(Constant::as_symbol).collect();
    for original in used {
        let Some(substitute) = Substitute::of(original, environment) else { continue };
        let address = editor.constant(Constant::symbol(original));
        let uses: Vec<_> = editor.uses(address).collect();
        if uses.is_empty() {
            continue;
        }
        let slot = add_slot(editor, original);
        let mut emitter = Emitter::new(editor, start, environment);
        let slot = emitter.constant(Constant::symbol(slot));
        let linked = emitter.emit(Opcode::Load, &[slot], Type::PTR);
        let null = emitter.constant(Constant::zero(Type::PTR));
        let own = emitter.constant(Constant::symbol(substitute.symbol));
        let is_linked = emitter.compare(Predicate::Ne, linked, null);
        let chosen = emitter.select(is_linked, linked, own);
        for site in uses {
            editor.set_use(site, chosen);
        }
        editor.add_item(original, weak_declaration(substitute.signature));
        substitute.add(editor, environment);
    }
}

/// Adds a variable that holds the address of `function`. Passes see the function as its file
/// declared it, and would conclude that the address itself is never null.
fn add_slot(editor: &mut Editor, function: Symbol) -> Symbol {
    let symbol = Symbol::external(Name::new([b"clave.linked.", function.stem().bytes()].concat()));
    let variable =
        Operator { spelling: Spelling::Llvm, subject: Type::PTR, ..Opcode::Global.into() }
            .with_attribute(key::LINKAGE, Attr::text(Linkage::WeakOdr.word()))
            .with_attribute(key::VISIBILITY, Attr::text("hidden"));
    let mut builder = clave_ir::Builder::new(variable);
    let address = builder.constant(Constant::symbol(function));
    builder.set_operands(builder.root(), &[address]);
    editor.add_item(symbol, builder.finish());
    symbol
}

fn weak_declaration(signature: Type) -> Body {
    let function =
        Operator { spelling: Spelling::Llvm, subject: signature, ..Opcode::Function.into() };
    let mut builder = clave_ir::Builder::new(weak(function));
    builder.add_regions(builder.root(), 1);
    builder.finish()
}
