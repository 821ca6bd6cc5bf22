//! The rules for exception pads, the edges that unwind to them, and the nesting of funclets.

use clave_ir::verify::{Check, Verifier};
use clave_ir::{Body, Edge, Flags, Op, Opcode, Traits, Type, TypeKind, Value, key};
use rustc_hash::FxHashMap;

use super::bundles;
use super::subject::{Subject, ensure, intrinsic_name};

const CODE: &str = "clave::exception";

/// What the sweep has seen of a function's exceptions.
#[derive(Default)]
pub(super) struct Exceptions {
    /// The first landing pad or `resume`, and the type of its exception.
    first: Option<(Op, Type)>,
    /// The terminators that unwind out of a funclet or into one.
    unwinders: Vec<Op>,
}

impl Exceptions {
    #[inline]
    pub fn check(&mut self, subject: Subject<'_>) -> Check {
        let opcode = subject.operator().opcode;
        if opcode.is(Traits::PAD) {
            check_pad(subject)?;
        }
        match opcode {
            Opcode::LandingPad => self.check_exception_type(subject, subject.output())?,
            Opcode::Resume => {
                self.check_exception_type(subject, subject.body.type_of(subject.inputs()[0]))?
            }
            Opcode::CatchReturn => check_parent(subject, &[Opcode::CatchPad], "a `catchpad`")?,
            Opcode::CleanupReturn => {
                check_parent(subject, &[Opcode::CleanupPad], "a `cleanuppad`")?
            }
            _ => {}
        }
        if !opcode.is(Traits::TERMINATOR) {
            return Ok(());
        }
        for edge in subject.body.edges(subject.op) {
            check_edge(subject, edge)?;
        }
        let lands = || {
            unwind_target(subject.body, subject.op)
                .is_some_and(|pad| subject.body.opcode(pad) == Opcode::LandingPad)
        };
        if matches!(opcode, Opcode::Invoke | Opcode::CatchSwitch | Opcode::CleanupReturn)
            && !lands()
        {
            self.unwinders.push(subject.op);
        }
        Ok(())
    }

    fn check_exception_type(&mut self, subject: Subject<'_>, ty: Type) -> Check {
        check_personality(subject)?;
        let (first, expected) = *self.first.get_or_insert((subject.op, ty));
        if ty == expected {
            return Ok(());
        }
        let ty = subject.quoted(ty);
        let expected = subject.quoted(expected);
        let error = subject.complain(
            CODE,
            format_args!("has the type {ty}, but the function's exceptions are {expected}"),
        );
        Err(error.at(first, format!("this one is {expected}")))
    }

    /// Checks that each unwind edge enters one pad, that all ways out of a pad agree, and that none
    /// leads round.
    pub fn check_unwinding(&self, verifier: &Verifier<'_>) -> Check {
        let body = verifier.body;
        // For each pad, the first terminator that unwinds out of it.
        let mut exits: FxHashMap<Op, Op> = FxHashMap::default();
        for &op in &self.unwinders {
            let subject = Subject::new(verifier, op);
            let target = unwind_target(body, op);
            let is_call_of_intrinsic =
                body.as_call(op).is_some_and(|call| call.symbol.and_then(intrinsic_name).is_some());
            let stop = target.and_then(|pad| parent_pad(body, pad));
            // A `catchswitch` that says it unwinds to the caller may mean that it never unwinds.
            let is_silent = body.opcode(op) == Opcode::CatchSwitch && target.is_none();
            let mut current = home_pad(subject);
            let mut is_recorded = !is_call_of_intrinsic;
            for depth in 0.. {
                ensure!(
                    subject,
                    target.is_none() || current != target,
                    "unwinds to a pad that it stands in"
                );
                if current == stop || is_call_of_intrinsic {
                    break;
                }
                let pad = current.ok_or_else(|| {
                    subject.complain(CODE, "unwinds into more than one pad at once")
                })?;
                ensure!(
                    subject,
                    depth <= body.block_count(),
                    "stands in pads that are nested in each other"
                );
                if is_recorded {
                    let first = *exits.entry(pad).or_insert(op);
                    if unwind_target(body, first) != target {
                        let error = subject.complain(
                            CODE,
                            "unwinds to another place than the rest of its funclet",
                        );
                        return Err(error.at(first, "this unwinds elsewhere"));
                    }
                }
                is_recorded &= body.opcode(pad) != Opcode::CatchSwitch || pad == op && !is_silent;
                current = parent_pad(body, pad);
            }
        }
        self.check_cycles(verifier, &exits)
    }

    fn check_cycles(&self, verifier: &Verifier<'_>, exits: &FxHashMap<Op, Op>) -> Check {
        // For each pad, the terminator from which a search first reached it.
        let mut reached: FxHashMap<Op, Op> = FxHashMap::default();
        for &start in &self.unwinders {
            let mut current = unwind_target(verifier.body, start);
            while let Some(pad) = current {
                if let Some(earlier) = reached.insert(pad, start) {
                    ensure!(
                        Subject::new(verifier, pad),
                        earlier != start,
                        "unwinds to a pad that unwinds back to it"
                    );
                    break;
                }
                current = exits.get(&pad).and_then(|&exit| unwind_target(verifier.body, exit));
            }
        }
        Ok(())
    }
}

fn check_personality(subject: Subject<'_>) -> Check {
    match subject.root().attribute(key::PERSONALITY) {
        Some(_) => Ok(()),
        None => Err(subject
            .complain(CODE, "needs a function with a personality")
            .at(subject.body.root(), "this has none")
            .help("add one after the parameters, such as `personality ptr @__gxx_personality_v0`")),
    }
}

fn check_pad(pad: Subject<'_>) -> Check {
    let body = pad.body;
    let operator = pad.operator();
    check_personality(pad)?;
    if let Some(previous) = body.previous_op(pad.op) {
        return Err(pad
            .complain(CODE, "must come first in its block, after any phis")
            .at(previous, "this comes before it"));
    }
    ensure!(pad, body.block_of(pad.op) != body.entry(), "cannot stand in the entry block");
    match operator.opcode {
        Opcode::LandingPad => {
            let is_clause = |&clause: &Value| {
                body.as_constant(clause).is_some_and(|clause| {
                    clause.ty.is_pointer() || matches!(clause.ty.kind(), TypeKind::Array { .. })
                })
            };
            ensure!(
                pad,
                !pad.inputs().is_empty() || operator.flags.contains(Flags::CLEANUP),
                "needs a clause, or `cleanup`"
            );
            ensure!(
                pad,
                pad.inputs().iter().all(is_clause),
                "needs a constant pointer to catch, or an array to filter by"
            );
            Ok(())
        }
        Opcode::CatchPad => check_parent(pad, &[Opcode::CatchSwitch], "a `catchswitch`"),
        _ => {
            let handlers =
                body.edges(pad.op).len() - usize::from(operator.flags.contains(Flags::UNWIND_EDGE));
            ensure!(
                pad,
                operator.opcode != Opcode::CatchSwitch || handlers > 0,
                "needs at least one handler"
            );
            if body.as_constant(pad.inputs()[0]).is_some_and(|parent| parent.is_zero()) {
                return Ok(());
            }
            check_parent(
                pad,
                &[Opcode::CatchPad, Opcode::CleanupPad],
                "`none`, a `catchpad` or a `cleanuppad`",
            )
        }
    }
}

fn check_parent(subject: Subject<'_>, allowed: &[Opcode], wanted: &str) -> Check {
    let parent = subject.inputs()[0];
    if allowed.iter().any(|&opcode| subject.comes_from(parent, opcode)) {
        return Ok(());
    }
    let error = subject
        .complain(CODE, format_args!("needs {wanted}, which {} is not", subject.describe(parent)));
    Err(subject.with_definition(error, parent, "defined here"))
}

fn check_edge(terminator: Subject<'_>, edge: Edge) -> Check {
    let body = terminator.body;
    let opcode = terminator.operator().opcode;
    let target = body.edge_target(edge);
    let pad = body.first_op(target).filter(|&op| body.opcode(op).is(Traits::PAD));
    let found = pad.map(|pad| body.opcode(pad));
    let starts_funclet = matches!(found, Some(Opcode::CleanupPad | Opcode::CatchSwitch));
    let (fits, rule) = match (opcode, unwind_edge(body, terminator.op) == Some(edge)) {
        (Opcode::Invoke, true) => (
            starts_funclet || found == Some(Opcode::LandingPad),
            "which must start with an exception pad",
        ),
        (_, true) => (starts_funclet, "which must start with a `cleanuppad` or a `catchswitch`"),
        (Opcode::CatchSwitch, false) => (
            found == Some(Opcode::CatchPad)
                && pad.and_then(|pad| parent_pad(body, pad)) == Some(terminator.op),
            "which must start with a `catchpad` within it",
        ),
        _ => (found.is_none(), "which starts with an exception pad, and so can only be unwound to"),
    };
    if fits {
        return Ok(());
    }
    Err(terminator
        .complain(CODE, format_args!("leads to `{}`, {rule}", terminator.names.block(target)))
        .at(target, "the target"))
}

fn unwind_edge(body: &Body, op: Op) -> Option<Edge> {
    let operator = body.operator(op);
    let unwinds = matches!(operator.opcode, Opcode::Invoke | Opcode::CleanupReturn)
        || operator.flags.contains(Flags::UNWIND_EDGE);
    if unwinds { body.edges(op).iter().next_back() } else { None }
}

/// The pad that `op` unwinds to, unless it unwinds to the caller.
fn unwind_target(body: &Body, op: Op) -> Option<Op> {
    body.first_op(body.edge_target(unwind_edge(body, op)?))
}

fn parent_pad(body: &Body, pad: Op) -> Option<Op> {
    body.defining_op(*body.operands(pad).first()?)
}

/// The innermost pad that a terminator unwinds out of.
fn home_pad(terminator: Subject<'_>) -> Option<Op> {
    match terminator.operator().opcode {
        Opcode::CatchSwitch => Some(terminator.op),
        Opcode::CleanupReturn => parent_pad(terminator.body, terminator.op),
        _ => terminator
            .body
            .defining_op(*bundles::of(terminator).find(|bundle| bundle.0 == "funclet")?.1.first()?),
    }
}
