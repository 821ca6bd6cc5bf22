//! An item as one of the two writers has encoded it, and what the two agree on.

mod ties;

mod older_calls;

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};

use clave_ir::format::{Encoded, Hole, Printable, Printed};
use clave_ir::{
    Attr, AttrKind, Attributes, Body, Constant, ConstantKind, Diagnostic, Flags, FloatKind, Name,
    Op, Opcode, Reference, Span, Symbol, Type, TypeKind, Value, key, name,
};
use smallvec::SmallVec;
pub(crate) use ties::Ties;

pub(crate) use self::older_calls::with_older_calls;
use crate::bitcode::write::Parts;
use crate::keys;
use crate::origins::Sources;
use crate::syntax::code;

/// About how many bytes of text an instruction takes.
pub(crate) const BYTES_PER_INSTRUCTION: usize = 56;

#[derive(Clone, PartialEq)]
pub(crate) struct Item {
    pub form: Form,
    /// The nodes that its `!dbg` attachments are.
    pub descriptions: SmallVec<[u32; 1]>,
    /// Its `!dbg` attachment, if another format gives that by content.
    pub description: Option<Attr>,
    /// The positions of the other files that code was inlined from.
    pub inlined_files: SmallVec<[u32; 2]>,
    ties: Option<Box<Ties>>,
    size: usize,
    pub serial: Serial,
}

#[derive(Clone, PartialEq, Default)]
pub(crate) enum Form {
    /// An item that stands for nothing in LLVM's output.
    #[default]
    Nothing,
    Text {
        printed: Printed,
        /// The words that say how it links, which a unit may replace.
        linking: Span,
    },
    Bitcode(Parts),
}

/// Tells a value from all others that this process has made, even from equal ones.
#[derive(Clone, Copy)]
pub(crate) struct Serial(pub u64);

impl Default for Serial {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A serial is no part of a value.
impl PartialEq for Serial {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Item {
    /// An item with this many instructions, and with no form yet.
    pub fn new(item: &Printable<'_>, sources: &Sources<'_>, instructions: u32) -> Self {
        let body = item.body;
        let own_file = sources.frames[0].file;
        let mut inlined_files: SmallVec<_> = sources
            .frames
            .iter()
            .map(|frame| frame.file)
            .filter(|&file| file != own_file)
            .collect();
        inlined_files.sort_unstable();
        inlined_files.dedup();
        let at = sources.op(body.root());
        let attributes = body.operator(body.root()).attributes.entries().iter();
        let description = |&(key, value): &(Name, Attr)| match sources.reference(at, value)? {
            Reference::Node(number) if key == name!("!dbg") => Some(number),
            _ => None,
        };
        let data = operand_of(body).map_or(0, size_of_constant);
        Self {
            form: Form::Nothing,
            descriptions: attributes.filter_map(description).collect(),
            description: sources.description(),
            inlined_files,
            ties: Ties::of(item, sources).map(Box::new),
            size: (1 + instructions as usize) * BYTES_PER_INSTRUCTION + data,
            serial: Serial::default(),
        }
    }

    /// What `encoded` is, which one of this crate's writers has made.
    pub fn of(encoded: &dyn Encoded) -> &Self {
        (encoded as &dyn Any).downcast_ref().expect("a writer joins what it has encoded")
    }

    pub fn ties(&self) -> &Ties {
        self.ties.as_deref().unwrap_or(Ties::NONE)
    }

    /// Whether it refers to a numbered node of some file.
    pub fn has_nodes(&self) -> bool {
        match &self.form {
            Form::Nothing => false,
            Form::Text { printed, .. } => {
                printed.holes.iter().any(|hole| matches!(hole.1, Hole::Node { .. }))
            }
            Form::Bitcode(parts) => parts.has_nodes(),
        }
    }
}

impl Encoded for Item {
    fn symbols(&self) -> Vec<Symbol> {
        match &self.form {
            Form::Nothing => Vec::new(),
            Form::Text { printed, .. } => printed.symbols(),
            Form::Bitcode(parts) => parts.symbols().collect(),
        }
    }

    fn size(&self) -> usize {
        self.size
    }

    fn as_text(&self) -> Option<&Printed> {
        if let Form::Text { printed, .. } = &self.form { Some(printed) } else { None }
    }

    fn equals(&self, other: &dyn Encoded) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }
}

/// About how many bytes of text `constant` takes.
fn size_of_constant(constant: &Constant) -> usize {
    match &constant.kind {
        ConstantKind::Bytes(bytes) => bytes.len(),
        ConstantKind::Aggregate(members) => members.iter().map(size_of_constant).sum(),
        _ => 12,
    }
}

/// The value of a variable, or what an alias stands for.
pub(crate) fn operand_of(body: &Body) -> Option<&Constant> {
    body.as_constant(*body.operands(body.root()).first()?)
}

/// The constants in the header of a function.
pub(crate) fn header_constants<'a>(attributes: Attributes) -> impl Iterator<Item = &'a Constant> {
    let keys = [keys::prefix(), keys::prologue(), key::PERSONALITY];
    keys.into_iter().filter_map(move |key| attributes.get(key)?.as_constant())
}

/// The constant that `value` is, or that its operation yields.
#[inline]
pub(crate) fn constant_of(body: &Body, value: Value) -> Option<&Constant> {
    body.as_constant(value).or_else(|| {
        let op = body.defining_op(value).filter(|&op| body.opcode(op) == Opcode::Constant)?;
        body.as_constant(*body.operands(op).first()?)
    })
}

/// The code, the constraints and the flags of a constant that is inline assembly.
#[inline]
pub(crate) fn assembly_of(constant: &Constant) -> Option<Attr> {
    let ConstantKind::Other(attr) = constant.kind else { return None };
    matches!(attr.kind(), AttrKind::Tagged(tag, [_, _, ..]) if tag == name!("asm")).then_some(attr)
}

/// Whether LLVM has an instruction or an intrinsic for `op`.
#[inline]
pub(crate) fn has_instruction(body: &Body, op: Op) -> bool {
    !body.opcode(op).info().llvm.is_empty()
        && body.regions(op).is_empty()
        && body.results(op).len() <= 1
}

/// The intrinsic that stands for an operation, and its signature.
pub(crate) fn intrinsic_for(
    body: &Body,
    opcode: Opcode,
    operands: &[Value],
    result: Type,
) -> (Symbol, Type) {
    let info = opcode.info();
    let mut parameters: SmallVec<[Type; 3]> =
        operands.iter().map(|&operand| body.type_of(operand)).collect();
    if info.flags.contains(Flags::POISON_AT_EDGE) {
        parameters.push(Type::I1);
    }
    let name = Name::new(format!("{}.{}", info.llvm, mangled(result)));
    (Symbol::external(name), Type::function(&parameters, &[result], false))
}

/// How a number or a vector of numbers stands in the name of an intrinsic.
fn mangled(ty: Type) -> String {
    match ty.kind() {
        TypeKind::Vector { element, length, scalable } => {
            format!("{}v{length}{}", if scalable { "nx" } else { "" }, mangled(element))
        }
        TypeKind::Float(FloatKind::BFloat) => "bf16".to_owned(),
        TypeKind::Float(FloatKind::DoubleDouble) => "ppcf128".to_owned(),
        TypeKind::Float(kind) => format!("f{}", kind.width()),
        _ => format!("i{}", ty.int_width().unwrap_or(0)),
    }
}

/// Whether the item is a module with no operations, which only its own format writes.
pub(crate) fn is_nothing(body: &Body) -> bool {
    body.opcode(body.root()) == Opcode::Module && body.nested_ops(body.root()).next().is_none()
}

/// Refuses an item that is no function, variable or alias of LLVM's.
pub(crate) fn check_root(body: &Body) -> Result<(), Diagnostic> {
    let root = body.root();
    match body.opcode(root) {
        Opcode::Global if body.entry().is_some() => {
            return Err(unwritable(body, root, "an initial value that is not a constant"));
        }
        Opcode::Function | Opcode::Global | Opcode::Alias | Opcode::IndirectFunction => {}
        opcode => return Err(unwritable(body, root, &format!("`{}`", opcode.name()))),
    }
    let Some(decoration) = body.decorations(root).next() else { return Ok(()) };
    let what = format!("the decoration `{}`", body.opcode(decoration).name());
    Err(unwritable(body, decoration, &what))
}

/// The error for `what` in `op`, such as "the type `index`".
#[cold]
pub(crate) fn unwritable(body: &Body, op: Op, what: &str) -> Diagnostic {
    // Lowering puts casts around an operation that it has to leave, and that one is to blame.
    let is_cast = |op| body.opcode(op).name().bytes() == b"builtin.unrealized_conversion_cast";
    let is_foreign = |&other: &Op| !is_cast(other) && body.opcode(other).info().llvm.is_empty();
    if is_cast(op)
        && let Some(culprit) = body.all_ops().find(is_foreign)
    {
        return cannot_write(&format!("`{}`", body.opcode(culprit).name())).at(culprit, "here");
    }
    cannot_write(what).at(op, "here")
}

#[cold]
pub(crate) fn cannot_write(what: &str) -> Diagnostic {
    Diagnostic::error(code::UNPRINTABLE, format!("LLVM IR has no way to write {what}"))
        .help("lower it first, or write MLIR with `--emit mlir`")
}
