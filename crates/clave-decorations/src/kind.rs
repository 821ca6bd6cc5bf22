//! What a kind of decoration says about itself, and the checks and the lowering that follow from
//! it.

use clave_ir::verify::Verifier;
use clave_ir::*;

pub(crate) struct Kind {
    pub info: OpInfo,
    pub place: Host,
    pub operands: &'static [Operand],
    /// The kind that cannot stand beside it.
    pub excludes: &'static str,
    /// What it makes of its host, given its operands.
    pub effect: fn(Operator, &[&Constant]) -> Operator,
}

/// Where a decoration may stand.
#[derive(Clone, Copy)]
pub(crate) enum Host {
    Anything,
    /// An operation with a result.
    Value,
    /// A function or a global.
    Symbol,
    Function,
    /// A structured loop, or the branch that closes one.
    Loop,
}

#[derive(Clone, Copy)]
pub(crate) enum Operand {
    String,
    /// One of these strings.
    Word(&'static [&'static str]),
    Count,
    Function,
}

impl Kind {
    /// A row with no operands and no effect, to fill in.
    pub(crate) const fn named(name: &'static str, place: Host) -> Self {
        let info = OpInfo { mlir: name, traits: Traits::DECORATION, ..OpInfo::PURE };
        Self { info, place, operands: &[], excludes: "", effect: |host, _| host }
    }

    fn check(&self, verifier: &Verifier<'_>, op: Op) -> Result<(), Diagnostic> {
        let body = verifier.body;
        let name = self.info.mlir;
        let fault = |message: String| Diagnostic::error("clave::decoration", message).at(op, "");
        let Some(host) = body.host(op) else { return Ok(()) };
        if !self.place.admits(body, host) {
            return Err(fault(format!("`{name}` may only stand on {}", self.place.noun())));
        }
        let operands = body.operands(op).iter().map(|&operand| body.as_constant(operand));
        let fits = |(expected, given): (&Operand, Option<&Constant>)| {
            given.is_some_and(|given| expected.admits(verifier, given))
        };
        if operands.len() != self.operands.len() || !self.operands.iter().zip(operands).all(fits) {
            let nouns: Vec<_> = self.operands.iter().map(|operand| operand.noun()).collect();
            return Err(fault(format!(
                "`{name}` takes {}",
                if nouns.is_empty() { "no operands".into() } else { nouns.join(", then ") }
            )));
        }
        match body
            .decorations(host)
            .find(|&other| body.opcode(other).name().bytes() == self.excludes.as_bytes())
        {
            Some(other) => Err(fault(format!("`{name}` contradicts `{}`", self.excludes))
                .at(other, "remove one of them")),
            None => Ok(()),
        }
    }
}

impl OpDefinition for Kind {
    fn info(&self) -> &OpInfo {
        &self.info
    }

    fn verify(&self, verifier: &mut Verifier<'_>, op: Op) {
        if let Err(fault) = self.check(verifier, op) {
            verifier.report(fault);
        }
    }

    fn decorate(&self, host: Operator, operands: &[&Constant]) -> Operator {
        (self.effect)(host, operands)
    }

    /// LLVM has no decorations, so the effect is written into the host. One that keeps a symbol
    /// alive goes to the root, where no pass takes it away.
    fn lower(&self, editor: &mut Editor, op: Op, _: &dyn Declarations) {
        let host = if let [Operand::Function] = self.operands {
            Some(editor.root())
        } else {
            editor.host(op)
        };
        if let Some(host) = host {
            editor.set_operator(host, editor.decorated(*editor.operator(host), op));
        }
        editor.discard(op);
    }
}

impl Host {
    fn admits(self, body: &Body, host: Op) -> bool {
        let is_root = host == body.root();
        match self {
            Self::Anything => true,
            Self::Value => !body.results(host).is_empty(),
            Self::Symbol => is_root,
            Self::Function => is_root && body.opcode(host).is(Traits::FUNCTION),
            Self::Loop => body.opcode(host).is(Traits::LOOP | Traits::BRANCH),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Anything => "an operation",
            Self::Value => "an operation with a result",
            Self::Symbol => "a function or global of the outermost module",
            Self::Function => "a function of the outermost module",
            Self::Loop => "a loop or a branch",
        }
    }
}

impl Operand {
    fn admits(self, verifier: &Verifier<'_>, constant: &Constant) -> bool {
        match self {
            Self::String => string(constant).is_some_and(|text| !text.bytes().is_empty()),
            Self::Word(words) => {
                string(constant).is_some_and(|text| words.contains(&&*text.text()))
            }
            Self::Count => count(constant).is_some(),
            Self::Function => constant
                .as_symbol()
                .and_then(|symbol| verifier.declarations.declaration(symbol))
                .is_some_and(|found| found.is_function()),
        }
    }

    fn noun(self) -> String {
        match self {
            Self::String => "a string".to_owned(),
            Self::Word(words) => format!("one of {words:?}"),
            Self::Count => "a count".to_owned(),
            Self::Function => "a function".to_owned(),
        }
    }
}

pub(crate) fn string(constant: &Constant) -> Option<Name> {
    if let ConstantKind::Other(attr) = constant.kind { attr.as_name() } else { None }
}

pub(crate) fn count(constant: &Constant) -> Option<u16> {
    constant.as_int()?.to_i64()?.try_into().ok()
}
