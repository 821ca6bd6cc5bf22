//! The rules for calls of intrinsics: their signatures, their literal arguments, and what single
//! ones ask besides.

use clave_ir::verify::{Check, counted};
use clave_ir::{
    Attr, AttrKind, Call, ConstantKind, Diagnostic, Opcode, Symbol, Type, Value, key, name, recent,
};

use super::signatures::{self, Intrinsic, Mismatch};
use super::subject::{Subject, ensure, intrinsic_name, text};
use super::symbols::base_symbol;
use super::types::lane_width;
use super::{bundles, vectors};

const CODE: &str = "clave::intrinsic";

/// The beginnings of the names of those intrinsics that may be invoked.
#[rustfmt::skip]
const INVOKABLE: [&str; 9] = [
    "donothing", "seh.", "coro.resume", "coro.destroy", "coro.await.suspend", "experimental.patchpoint",
    "experimental.gc.statepoint", "wasm.", "objc.",
];

pub(super) fn check(subject: Subject<'_>, call: &Call<'_>, name: &str) -> Check {
    let Some(symbol) = call.symbol else { return Ok(()) };
    let known =
        recent!((Symbol, Type) => Option<Known>, (symbol, call.operator.subject), Known::of);
    if let Some(declared) = subject.declarations.declaration(symbol) {
        if declared.is_function() && declared.operator.subject != call.operator.subject {
            let called = subject.quoted(call.operator.subject);
            let expected = subject.quoted(declared.operator.subject);
            let error = subject.complain(
                CODE,
                format_args!("has the type {called}, but the intrinsic is {expected}"),
            );
            return Err(error.at(symbol, "declared here"));
        }
        if known.is_none() {
            let is_immediate = |&index: &usize| {
                declared.operator.attributes.of_argument(index).has(name!("immarg"))
            };
            check_immediates(subject, call, (0..call.arguments.len()).filter(is_immediate))?;
        }
    }
    if known.is_none()
        && subject.declarations.declaration(symbol).is_none()
        && let Some(meant) = signatures::misspelling(name)
    {
        let error = subject.complain(CODE, "names neither an intrinsic nor a declaration");
        return Err(error.help(format!("did you mean `llvm.{meant}`?")));
    }
    let may_unwind = call.operator.opcode != Opcode::Invoke
        || INVOKABLE.iter().any(|start| name.starts_with(start));
    ensure!(subject, may_unwind, "is an `invoke`, but this intrinsic can only be called");
    let Some(Known { intrinsic, immediates }) = known else { return Ok(()) };
    ensure!(
        subject,
        call.operator.opcode != Opcode::CallBranch,
        "is a `callbr`, but this intrinsic can only be called"
    );
    let immediates = immediates.ok_or_else(|| mismatch(subject, intrinsic))?;
    check_immediates(
        subject,
        call,
        (0..call.arguments.len().min(64)).filter(|index| immediates >> index & 1 == 1),
    )?;
    let site = Site { subject, name: intrinsic.name, arguments: call.arguments };
    site.check_numbers()?;
    site.check_operands()?;
    site.check_surroundings()?;
    site.check_metadata()?;
    vectors::check(site)
}

/// An intrinsic of the table, as it is called with one signature.
#[derive(Clone, Copy)]
struct Known {
    intrinsic: &'static Intrinsic,
    /// A bit for each argument that must be a literal number, or nothing if the signature fits no
    /// form.
    immediates: Option<u64>,
}

impl Known {
    fn of((symbol, signature): (Symbol, Type)) -> Option<Self> {
        let intrinsic = signatures::find(intrinsic_name(symbol)?)?;
        let form = intrinsic.forms.iter().find(|form| form.mismatch(signature).is_none());
        Some(Self {
            intrinsic,
            immediates: form.map(|form| form.immediates().map(|index| 1 << index).sum()),
        })
    }
}

fn mismatch(subject: Subject<'_>, intrinsic: &Intrinsic) -> Diagnostic {
    let signature = subject.operator().subject;
    let complaint = match intrinsic.forms[0].mismatch(signature) {
        Some(Mismatch::Count(count, is_variadic)) => {
            format!(
                "needs a signature with {}{}",
                counted(count, "parameter"),
                if is_variadic { " and `...`" } else { "" }
            )
        }
        Some(Mismatch::Parameter(index)) => {
            format!(
                "cannot take {} as argument {}",
                subject.quoted(signature.parameters()[index]),
                index + 1
            )
        }
        _ => format!("cannot give {}", subject.quoted(subject.output())),
    };
    subject.complain(CODE, complaint)
}

fn check_immediates(
    subject: Subject<'_>,
    call: &Call<'_>,
    indices: impl Iterator<Item = usize>,
) -> Check {
    for index in indices {
        // LLVM folds an expression over numbers as it reads it.
        let is_literal =
            subject.body.as_constant(call.arguments[index]).is_some_and(|constant| match constant
                .kind
            {
                ConstantKind::Int(_) | ConstantKind::Float(_) | ConstantKind::Splat(_) => true,
                ConstantKind::Expression(_) => base_symbol(constant).is_none(),
                _ => false,
            });
        ensure!(subject, is_literal, "needs a literal number as argument {}", index + 1);
    }
    Ok(())
}

/// A call whose signature is one of its intrinsic's.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub subject: Subject<'a>,
    pub name: &'static str,
    pub arguments: &'a [Value],
}

impl Site<'_> {
    pub fn ty(self, index: usize) -> Type {
        self.subject.body.type_of(self.arguments[index])
    }

    /// A literal argument, read as unsigned. One that is too large reads as the largest number.
    pub fn number(self, index: usize) -> u64 {
        self.subject
            .body
            .as_int(self.arguments[index])
            .and_then(|int| int.to_u64())
            .unwrap_or(u64::MAX)
    }

    /// The intrinsic whose result an argument is.
    fn made_by(self, index: usize) -> &'static str {
        let body = self.subject.body;
        let source = body.defining_op(self.arguments[index]).and_then(|op| body.as_call(op));
        source.and_then(|call| intrinsic_name(call.symbol?)).unwrap_or_default()
    }

    /// Checks the ranges of literal arguments.
    fn check_numbers(self) -> Check {
        let subject = self.subject;
        let width = || u64::from(lane_width(self.ty(0)));
        let limits: &[(usize, u64)] = match self.name {
            "prefetch" => &[(1, 1), (2, 3), (3, 1)],
            "is.fpclass" | "vp.is.fpclass" => &[(1, 0x3ff)],
            "smul.fix" | "smul.fix.sat" | "sdiv.fix" | "sdiv.fix.sat" => &[(2, width() - 1)],
            "umul.fix" | "umul.fix.sat" | "udiv.fix" | "udiv.fix.sat" => &[(2, width())],
            _ => &[],
        };
        for &(index, most) in limits {
            ensure!(
                subject,
                self.number(index) <= most,
                "needs a number from 0 to {most} as argument {}",
                index + 1
            );
        }
        if self.name.ends_with("element.unordered.atomic") {
            let size = self.number(3);
            ensure!(
                subject,
                size.is_power_of_two(),
                "needs an element size that is a power of two"
            );
            for index in (0..2).filter(|&index| self.ty(index).is_pointer()) {
                let align = subject
                    .operator()
                    .attributes
                    .of_argument(index)
                    .get(name!("align"))
                    .and_then(Attr::as_int);
                ensure!(
                    subject,
                    align.is_some_and(|align| align as u64 >= size),
                    "needs `align {size}` or more on argument {}",
                    index + 1
                );
            }
        }
        Ok(())
    }

    /// Checks where arguments come from.
    fn check_operands(self) -> Check {
        let subject = self.subject;
        let body = self.subject.body;
        let constant = |index: usize| body.as_constant(self.arguments[index]);
        let declared = |index| subject.declarations.declaration(base_symbol(constant(index)?)?);
        let is_slot = |index: usize| {
            let mut sources =
                std::iter::successors(body.defining_op(self.arguments[index]), |&op| {
                    body.defining_op(*body.operands(op).first()?)
                });
            let is_cast = |op| {
                matches!(
                    body.opcode(op),
                    Opcode::Bitcast | Opcode::AddressSpaceCast | Opcode::GetElementPtr
                )
            };
            sources
                .by_ref()
                .take(body.op_count())
                .find(|&op| !is_cast(op))
                .is_some_and(|op| body.opcode(op) == Opcode::Alloca)
        };
        let is_undefined = |index| constant(index).is_some_and(|constant| constant.is_undefined());
        let (holds, index, wanted) = match self.name {
            "lifetime.start" | "lifetime.end" if self.arguments.len() == 1 => {
                let is_poison =
                    constant(0).is_some_and(|constant| constant.kind == ConstantKind::Poison);
                (
                    subject.comes_from(self.arguments[0], Opcode::Alloca) || is_poison,
                    0,
                    "an `alloca`",
                )
            }
            "gcroot" if constant(1).is_none() => (false, 1, "a constant"),
            "gcroot" => (is_slot(0), 0, "an `alloca`"),
            "stackprotector" => (is_slot(1), 1, "an `alloca`"),
            "init.trampoline" => {
                (declared(1).is_some_and(|found| found.is_function()), 1, "a function")
            }
            "localrecover" => (
                declared(0).is_some_and(|found| found.is_function() && found.defined),
                0,
                "a defined function",
            ),
            "threadlocal.address" => (
                declared(0).is_some_and(|found| found.operator.attributes.has(key::THREAD_LOCAL)),
                0,
                "a thread-local global",
            ),
            "eh.exceptioncode" | "eh.exceptionpointer" => {
                (subject.comes_from(self.arguments[0], Opcode::CatchPad), 0, "a `catchpad`")
            }
            "call.preallocated.setup" => (constant(0).is_some(), 0, "a constant"),
            "call.preallocated.arg" | "call.preallocated.teardown" => (
                self.made_by(0) == "call.preallocated.setup",
                0,
                "a token from `llvm.call.preallocated.setup`",
            ),
            "experimental.gc.result" | "experimental.gc.relocate" => {
                let is_landed = subject.comes_from(self.arguments[0], Opcode::LandingPad);
                (
                    self.made_by(0).starts_with("experimental.gc.statepoint")
                        || is_landed
                        || is_undefined(0),
                    0,
                    "a statepoint's token",
                )
            }
            "ptrmask" => (self.ty(0).scalar().is_pointer(), 0, "pointers"),
            _ => return Ok(()),
        };
        ensure!(subject, holds, "needs {wanted} as argument {}", index + 1);
        Ok(())
    }

    /// Checks what an intrinsic asks of its call, its block or its function.
    fn check_surroundings(self) -> Check {
        let subject = self.subject;
        let body = self.subject.body;
        let function = self.subject.root();
        let attributes = subject.operator().attributes;
        match self.name {
            "gcroot"
            | "gcread"
            | "gcwrite"
            | "experimental.gc.statepoint"
            | "experimental.gc.result" => {
                ensure!(
                    subject,
                    function.attribute(key::GARBAGE_COLLECTOR).is_some(),
                    "needs a function with a `gc`"
                );
            }
            "va_start" => ensure!(
                subject,
                function.operator().subject.is_variadic(),
                "needs a variadic function"
            ),
            "localescape" => {
                ensure!(
                    subject,
                    body.block_of(subject.op) == body.entry(),
                    "must stand in the entry block"
                );
                let mut earlier =
                    std::iter::successors(body.previous_op(subject.op), |&op| body.previous_op(op));
                if let Some(first) = earlier.find(|&op| {
                    body.as_call(op).is_some_and(|call| call.callee == subject.inputs()[0])
                }) {
                    return Err(subject
                        .complain(CODE, "may stand only once in a function")
                        .at(first, "the first"));
                }
                let is_slot = |&value: &Value| {
                    body.defining_op(value).is_some()
                        || body.as_constant(value).is_some_and(|constant| constant.is_zero())
                };
                ensure!(subject, self.arguments.iter().all(is_slot), "takes only stack slots");
            }
            "experimental.guard" => {
                ensure!(subject, bundles::has(subject, "deopt"), "needs a `deopt` bundle")
            }
            "experimental.deoptimize" => {
                ensure!(subject, bundles::has(subject, "deopt"), "needs a `deopt` bundle");
                let results: Vec<Value> = body.results(subject.op).iter().collect();
                let is_returned = body.next_op(subject.op).is_some_and(|op| {
                    body.opcode(op) == Opcode::Return && body.operands(op) == results
                });
                ensure!(subject, is_returned, "must be followed by a `ret` of its result");
            }
            "call.preallocated.arg" => {
                ensure!(
                    subject,
                    attributes.of_function().has(name!("preallocated")),
                    "needs `preallocated`"
                )
            }
            "preserve.array.access.index" | "preserve.struct.access.index" => {
                ensure!(
                    subject,
                    attributes.of_argument(0).has(name!("elementtype")),
                    "needs `elementtype` on argument 1"
                );
            }
            "experimental.convergence.entry" => {
                ensure!(
                    subject,
                    body.block_of(subject.op) == body.entry(),
                    "must stand in the entry block"
                )
            }
            "experimental.convergence.loop" => {
                ensure!(
                    subject,
                    bundles::has(subject, "convergencectrl"),
                    "needs a `convergencectrl` bundle"
                )
            }
            _ => {}
        }
        if self.name == "experimental.gc.statepoint" {
            let callee =
                attributes.of_argument(2).get(name!("elementtype")).and_then(Attr::as_type);
            let wrapped = callee
                .filter(|callee| matches!(callee.kind(), clave_ir::TypeKind::Function { .. }));
            let wrapped = wrapped.ok_or_else(|| {
                subject.complain(CODE, "needs its callee's type as `elementtype` on argument 3")
            })?;
            let given = self.arguments[5..].iter().map(|&value| body.type_of(value));
            let fits =
                given.take(wrapped.parameters().len()).eq(wrapped.parameters().iter().copied());
            ensure!(
                subject,
                fits && self.arguments.len() as u64 == self.number(3).saturating_add(7),
                "does not fit {}",
                subject.quoted(wrapped)
            );
            let count = self.arguments.len();
            let ends_in_zeros = self.number(count - 2) == 0 && self.number(count - 1) == 0;
            ensure!(subject, ends_in_zeros, "must end in two zeros, with the rest in bundles");
        }
        Ok(())
    }

    /// Checks the arguments that are metadata by content.
    fn check_metadata(self) -> Check {
        let subject = self.subject;
        let content = |&value: &Value| match subject.body.as_constant(value)?.kind {
            ConstantKind::Other(attr) if !attr.is_opaque() => Some(attr),
            _ => None,
        };
        for attr in self.arguments.iter().filter_map(content) {
            if self.name == "experimental.noalias.scope.decl" {
                ensure!(
                    subject,
                    matches!(attr.kind(), AttrKind::List([_])),
                    "needs a list of exactly one scope"
                );
            } else if self.name.starts_with("experimental.constrained.")
                || matches!(self.name, "fptrunc.round" | "vp.icmp" | "vp.fcmp")
            {
                let word = text(attr);
                let is_known = match word.split_once('.') {
                    Some(("round", mode)) => {
                        matches!(
                            mode,
                            "dynamic"
                                | "tonearest"
                                | "tonearestaway"
                                | "downward"
                                | "upward"
                                | "towardzero"
                        )
                    }
                    Some(("fpexcept", mode)) => matches!(mode, "ignore" | "maytrap" | "strict"),
                    _ if self.name == "vp.icmp" => {
                        clave_ir::Predicate::INT.iter().any(|entry| entry.1 == word)
                    }
                    _ => {
                        self.name.contains("fcmp")
                            && clave_ir::Predicate::FLOAT.iter().any(|entry| entry.1 == word)
                    }
                };
                ensure!(subject, is_known, "has the unknown mode or predicate `{word}`");
            }
        }
        Ok(())
    }
}
