//! The rules that are MLIR's own: those of its dialects' operations, and those of symbols.

mod symbols;

use std::fmt::Display;

use clave_ir::verify::{Check, Verifier};
use clave_ir::{
    AtomicOrdering, Attr, Body, Diagnostic, Name, Op, Opcode, Spelling, Traits, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::Types;
use crate::attributes::{discardable_name, ints, property, segments_key, symbol_name_key};
use crate::syntax::catalog;
use crate::types::{Extents, Shaped};

/// Checks an operation whose signature holds.
pub type Rule = fn(&Checked<'_, '_>) -> Check;

/// An operation that is being checked.
pub struct Checked<'v, 'a> {
    /// What reports its faults.
    pub verifier: &'v Verifier<'a>,
    /// The body that it is in.
    pub body: &'a Body,
    /// The operation.
    pub op: Op,
    /// The symbols of the modules inside the body.
    nested: &'v FxHashMap<(Op, Name), Op>,
}

pub(crate) fn verify(verifier: &mut Verifier<'_>) {
    let body = verifier.body;
    let mut nested = FxHashMap::default();
    let mut later = Vec::new();
    for op in std::iter::once(body.root()).chain(body.all_ops()) {
        match body.opcode(op) {
            Opcode::Module => {
                let check = collect_symbols(verifier, op, &mut nested);
                verifier.record(check);
            }
            Opcode::Constant
                if body
                    .as_constant(body.operands(op)[0])
                    .is_some_and(|constant| constant.as_symbol().is_none()) => {}
            Opcode::Dialect(_)
            | Opcode::Call
            | Opcode::Invoke
            | Opcode::Constant
            | Opcode::Function
            | Opcode::Global => later.push(op),
            Opcode::MemRefAlloca => later.push(op),
            Opcode::Load | Opcode::Store
                if body.operator(op).ordering != AtomicOrdering::NotAtomic =>
            {
                later.push(op)
            }
            Opcode::Yield | Opcode::Condition | Opcode::Return if has_wrong_parent(body, op) => {
                verifier.report(verifier.fault(
                    "clave::operation",
                    op,
                    "cannot end a region of the operation that it is in",
                ));
            }
            _ => {}
        }
    }
    for op in later {
        let check = Checked { verifier, body, op, nested: &nested }.check();
        verifier.record(check);
    }
}

/// Whether a built-in terminator stands in an operation that is unknown, or that has a terminator
/// of its own. Only an added dialect may borrow one.
fn has_wrong_parent(body: &Body, terminator: Op) -> bool {
    let Some(parent @ Opcode::Dialect(_)) =
        body.parent_op(terminator).map(|parent| body.opcode(parent))
    else {
        return false;
    };
    body.operator(terminator).spelling != Spelling::Llvm
        && (parent.is(Traits::UNKNOWN) || catalog().own(parent.name().bytes()).is_some())
}

fn collect_symbols(
    verifier: &Verifier<'_>,
    module: Op,
    symbols: &mut FxHashMap<(Op, Name), Op>,
) -> Check {
    let body = verifier.body;
    if let Some(complaint) = module_fault(body, module) {
        return Err(Diagnostic::error("clave::operation", complaint).at(module, ""));
    }
    for op in body.child_blocks(module).flat_map(|block| body.ops(block)) {
        let name = property(body, op, symbol_name_key())
            .or_else(|| body.operator(op).attributes.get(symbol_name_key()));
        if let Some(name) = name.and_then(Attr::as_name)
            && let Some(first) = symbols.insert((module, name), op)
        {
            let fault =
                Diagnostic::error("clave::redefined", format!("`@{name}` is defined twice"));
            return Err(fault.at(op, "defined again").at(first, "first defined here"));
        }
    }
    Ok(())
}

/// What is wrong with a module itself.
pub(crate) fn module_fault(body: &Body, module: Op) -> Option<String> {
    let mut names = body
        .operator(module)
        .attributes
        .entries()
        .iter()
        .filter_map(|entry| discardable_name(entry.0));
    match (body.child_blocks(module).next(), names.find(|name| !name.bytes().contains(&b'.'))) {
        (None, _) => Some("a module needs a block".into()),
        (Some(block), _) if !body.arguments(block).is_empty() => {
            Some("the block of a module takes no arguments".into())
        }
        (_, name) => name.map(|name| {
            format!(
                "the attribute `{name}` of a module needs a dialect's prefix, as in `my.{name}`"
            )
        }),
    }
}

impl<'a> Checked<'_, 'a> {
    fn check(&self) -> Check {
        let operator = self.body.operator(self.op);
        match operator.opcode {
            Opcode::Call | Opcode::Invoke => self.call(),
            Opcode::Constant => self.address(),
            Opcode::Function => self.symbol_parent().and_then(|()| self.function()),
            Opcode::Global => self.symbol_parent().and_then(|()| self.global()),
            Opcode::MemRefAlloca => {
                let is_scope = |op| self.body.opcode(op) != Opcode::Module;
                self.require(
                    self.body.ancestors(self.op).skip(1).any(is_scope),
                    "needs a function around it",
                )
            }
            Opcode::Load => self.atomic_access(AtomicOrdering::Release),
            Opcode::Store => self.atomic_access(AtomicOrdering::Acquire),
            // Its signature leaves the operand out, and reading has checked the rest.
            opcode if opcode.is(Traits::CONSTANT) => Ok(()),
            Opcode::Dialect(_)
                if let Some(kind) = catalog().spelled(operator.opcode, operator.spelling) =>
            {
                let operands = self.operand_types();
                let results = self.result_types();
                kind.signature
                    .check(&operands, &results, self.property(segments_key()))
                    .map_err(|complaint| self.fault(complaint))?;
                kind.syntax.rule.map_or(Ok(()), |rule| rule(self))
            }
            _ => Ok(()),
        }
    }

    /// Any operation of another dialect may be a symbol table.
    pub(crate) fn symbol_parent(&self) -> Check {
        let parent = self.body.parent_op(self.op).map(|parent| self.body.opcode(parent));
        let is_table =
            parent.is_none_or(|parent| matches!(parent, Opcode::Module | Opcode::Dialect(_)));
        self.require(is_table, "defines a symbol, and so must stand in a module")
    }

    fn atomic_access(&self, impossible: AtomicOrdering) -> Check {
        let operator = self.body.operator(self.op);
        let is_possible =
            ![impossible, AtomicOrdering::AcquireRelease].contains(&operator.ordering);
        self.require(is_possible, "cannot have this ordering")?;
        self.require(operator.align.is_some(), "needs an `alignment`, since it is atomic")
    }

    /// The operands.
    pub fn operands(&self) -> &'a [Value] {
        self.body.operands(self.op)
    }

    /// The operands that the signature calls `name`.
    pub fn group(&self, name: &str) -> &'a [Value] {
        crate::operands(self.body, self.op, name)
    }

    /// The type of an operand.
    pub fn operand(&self, index: usize) -> Type {
        self.body.type_of(self.operands()[index])
    }

    /// The type of a result.
    pub fn result(&self, index: usize) -> Type {
        self.body.type_of(self.body.results(self.op).get(index))
    }

    /// The types of `values`.
    pub fn types(&self, values: &[Value]) -> Types {
        values.iter().map(|&value| self.body.type_of(value)).collect()
    }

    /// The types of the operands.
    pub fn operand_types(&self) -> Types {
        self.types(self.operands())
    }

    /// The types of the results.
    pub fn result_types(&self) -> Types {
        self.body.results(self.op).iter().map(|result| self.body.type_of(result)).collect()
    }

    /// The parts of a type that the signature has shown to be shaped.
    pub fn shaped(&self, ty: Type) -> Result<Shaped, Diagnostic> {
        Shaped::of(ty).ok_or_else(|| {
            self.fault(format_args!("needs a shaped type, not {}", self.verifier.quoted(ty)))
        })
    }

    /// The property called `name`.
    pub fn property(&self, name: Name) -> Option<Attr> {
        property(self.body, self.op, name)
    }

    /// The numbers that the property called `name` lists.
    pub fn numbers(&self, name: &str) -> Extents {
        self.property(Name::new(name)).map(ints).unwrap_or_default()
    }

    /// Whether the operation stands directly in one called `name`.
    pub fn expect_parent(&self, name: &str) -> Check {
        let parent = self.body.parent_op(self.op).map(|parent| self.body.opcode(parent));
        let is_right = parent.is_some_and(|parent| parent.info().mlir == name);
        self.require(is_right, format_args!("can stand only in `{name}`"))
    }

    /// The last operation of a region that has one block with these arguments and ends in the
    /// operation `name`.
    pub fn expect_body(
        &self,
        region: usize,
        arguments: &[Type],
        name: &str,
    ) -> Result<Op, Diagnostic> {
        let block = self.verifier.single_block(self.op, self.body.regions(self.op).get(region))?;
        self.verifier.expect_arguments(self.op, block, arguments.iter().copied())?;
        let last =
            self.body.terminator(block).filter(|&last| self.body.opcode(last).info().mlir == name);
        last.ok_or_else(|| self.fault(format_args!("needs its region to end in `{name}`")))
    }

    /// Checks that `terminator` hands over values of these types.
    pub fn expect_handed(&self, terminator: Op, types: &[Type]) -> Check {
        self.verifier.expect_handed(
            terminator,
            self.body.operands(terminator),
            self.op,
            types.iter().copied(),
        )
    }

    /// Checks that the operation has as many of something as it should.
    pub fn expect_count(&self, noun: &str, found: usize, expected: usize) -> Check {
        self.verifier.expect_count(self.op, noun, found, expected)
    }

    /// Fails with a [`fault`](Self::fault) unless the rule `holds`.
    pub fn require(&self, holds: bool, complaint: impl Display) -> Check {
        if holds { Ok(()) } else { Err(self.fault(complaint)) }
    }

    /// An error at the operation, whose message is its name and then `complaint`.
    pub fn fault(&self, complaint: impl Display) -> Diagnostic {
        self.verifier.fault("clave::operation", self.op, complaint)
    }
}
