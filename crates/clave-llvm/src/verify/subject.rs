//! The operation that a rule is about, with the words for it.

use std::fmt::Display;
use std::ops::Deref;

use clave_ir::verify::Verifier;
use clave_ir::{Attr, Diagnostic, Name, Op, Opcode, Operator, Symbol, Type, Value, recent};

/// One operation under scrutiny. It dereferences to the verifier.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    verifier: &'a Verifier<'a>,
    pub op: Op,
}

/// Returns an error unless a rule holds. The message is the subject's name and then the complaint,
/// and the code is the `CODE` of the module that states the rule.
macro_rules! ensure {
    ($subject:expr, $holds:expr, $($complaint:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err($subject.complain(CODE, format_args!($($complaint)+)));
        }
    }};
}

pub(super) use ensure;

impl<'a> Subject<'a> {
    pub fn new(verifier: &'a Verifier<'a>, op: Op) -> Self {
        Self { verifier, op }
    }

    /// The item that the operation is in.
    pub fn root(self) -> Self {
        Self { op: self.body.root(), ..self }
    }

    pub fn operator(self) -> &'a Operator {
        self.verifier.body.operator(self.op)
    }

    pub fn attribute(self, key: Name) -> Option<Attr> {
        self.operator().attributes.get(key)
    }

    /// The keyword under `key`, or the empty string.
    pub fn word(self, key: Name) -> &'static str {
        self.attribute(key).map_or("", text)
    }

    pub fn inputs(self) -> &'a [Value] {
        self.verifier.body.operands(self.op)
    }

    /// The type of the result, or `void`.
    pub fn output(self) -> Type {
        self.body.results(self.op).first().map_or(Type::VOID, |result| self.body.type_of(result))
    }

    /// The operator that computes `value`, if an operation does.
    pub fn source_of(self, value: Value) -> Option<&'a Operator> {
        self.body.defining_op(value).map(|op| self.verifier.body.operator(op))
    }

    pub fn comes_from(self, value: Value, opcode: Opcode) -> bool {
        self.source_of(value).is_some_and(|source| source.opcode == opcode)
    }

    #[cold]
    pub fn complain(self, code: &'static str, complaint: impl Display) -> Diagnostic {
        let callee = self.body.as_call(self.op).map(|call| call.symbol);
        let name = match (self.symbol, callee) {
            (Some(symbol), _) if self.op == self.body.root() => {
                format!("`{}`", self.names.symbol(symbol))
            }
            (_, Some(Some(callee))) => format!("the call of `{}`", self.names.symbol(callee)),
            (_, Some(None)) => "this call".into(),
            _ => format!("`{}`", self.op_name(self.op)),
        };
        Diagnostic::error(code, format!("{name} {complaint}")).at(self.op, "")
    }
}

impl<'a> Deref for Subject<'a> {
    type Target = Verifier<'a>;

    fn deref(&self) -> &Verifier<'a> {
        self.verifier
    }
}

/// The string or keyword in `attr`, or the empty string.
pub(super) fn text(attr: Attr) -> &'static str {
    attr.as_name().map_or("", spelling)
}

/// `name`, or the empty string if it is not UTF-8 and so none of LLVM's words.
pub(super) fn spelling(name: Name) -> &'static str {
    str::from_utf8(name.bytes()).unwrap_or_default()
}

/// What follows `llvm.` in the name of an intrinsic.
pub(super) fn intrinsic_name(symbol: Symbol) -> Option<&'static str> {
    recent!(Symbol => Option<&'static str>, symbol, |symbol| str::from_utf8(symbol.external_name()?.strip_prefix(b"llvm.")?).ok())
}
