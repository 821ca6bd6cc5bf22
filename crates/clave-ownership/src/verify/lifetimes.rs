//! Puts the faults of lifetimes into words.

use clave_ir::verify::Verifier;
use clave_ir::{Diagnostic, Op, Place, Value};

use super::paths::Paths;
use crate::OwnOp;
use crate::analysis::{Event, Fault, Lifetimes, Role, Step, Target};
use crate::types::is_address;

/// The most ends on other paths that the report of a leak labels.
const MOST_ENDS: usize = 3;

pub(super) fn explain(verifier: &Verifier<'_>, analysis: &Lifetimes, fault: Fault) -> Diagnostic {
    let Step { op, event } = analysis.flow.steps[fault.step];
    let is_scope = analysis.flow.role(fault.lifetime) == Role::Scope;
    let report = Report {
        verifier,
        analysis,
        paths: Paths::new(analysis, fault),
        op,
        lifetime: fault.lifetime,
        is_scope,
    };
    match event {
        Event::End(_) => report.ended_twice(fault.step),
        Event::Use(value) => report.used_late(value),
        Event::Write(address) => report.written(address),
        Event::Define(_) => report.lost("it is defined again"),
        Event::Exit | Event::Effect => report.lost("the function is left"),
    }
}

struct Report<'a> {
    verifier: &'a Verifier<'a>,
    analysis: &'a Lifetimes,
    paths: Paths<'a>,
    /// The operation at which the fault shows.
    op: Op,
    lifetime: Value,
    is_scope: bool,
}

impl Report<'_> {
    fn ended_twice(&self, step: usize) -> Diagnostic {
        let name = self.name();
        let ended = self.ended();
        let (code, subject) = if self.is_scope {
            ("clave::own::borrow_ended_twice", format!("the borrow {name}"))
        } else {
            ("clave::own::double_consume", name)
        };
        let earlier = self.paths.earlier_end();
        if earlier.is_some_and(|earlier| earlier >= step && self.op_at(earlier) == self.op) {
            return Diagnostic::error(
                code,
                format!("{subject} is {ended} again on each turn of a loop"),
            )
            .at(self.mention(self.op), format!("{ended} inside the loop"))
            .at(self.lifetime, "defined outside it")
            .help("end it after the loop, or carry it around the loop as a block argument");
        }
        let error = Diagnostic::error(code, format!("{subject} is {ended} twice"));
        let error = self
            .with_history(error.at(self.mention(self.op), format!("{ended} again here")), earlier);
        error.help(if self.is_scope {
            "remove one of the ends"
        } else {
            "remove one of the two, or give it an `own.copy`"
        })
    }

    fn used_late(&self, value: Value) -> Diagnostic {
        let name = self.name();
        let used = self.verifier.describe(value);
        let earlier = self.paths.earlier_end();
        let at_use = |code, message: String| {
            self.with_history(
                Diagnostic::error(code, message).at(Place::Operand(self.op, value), "used here"),
                earlier,
            )
        };
        if is_address(self.verifier.body.type_of(value)) && self.is_scope {
            return at_use(
                "clave::own::address_outlives_borrow",
                format!("the address {used} outlives the borrow {name}"),
            )
            .at(value, "it points into the borrowed object")
            .help("end the borrow after the last use of the address");
        }
        if value == self.lifetime && !self.is_scope {
            return at_use(
                "clave::own::use_after_consume",
                format!("{name} is used after it is consumed"),
            )
            .help("consume it later, or consume an `own.copy` of it");
        }
        let is_nested = value != self.lifetime && self.analysis.flow.role(value) == Role::Scope;
        if self.is_scope && !is_nested {
            let scope = if value == self.lifetime {
                "its borrow scope".into()
            } else {
                format!("the scope of {name}")
            };
            return at_use(
                "clave::own::use_outside_scope",
                format!("{used} is used outside {scope}"),
            )
            .help("end the borrow later, or keep an `own.copy` of the value");
        }
        let ended = self.ended();
        let error = Diagnostic::error(
            "clave::own::consumed_while_borrowed",
            format!("{name} is {ended} while {used} borrows it"),
        );
        self.with_history(error, earlier)
            .at(value, "borrowed here")
            .at(Place::Operand(self.op, value), "the borrow lasts until here")
            .help(format!("end the borrow before {name} is {ended}"))
    }

    fn written(&self, address: Value) -> Diagnostic {
        let verb = if OwnOp::of(self.verifier.body, self.op).is_some() { "is" } else { "may be" };
        let message = format!(
            "the field at {} {verb} written while {} borrows from it",
            self.verifier.describe(address),
            self.name()
        );
        Diagnostic::error("clave::own::write_while_borrowed", message)
            .at(Place::Operand(self.op, address), "written here")
            .at(self.lifetime, "borrowed here")
            .help("end the borrow first, or load with `own.load_copy`")
    }

    fn lost(&self, moment: &str) -> Diagnostic {
        let name = self.name();
        let ended = self.ended();
        let mut ends: Vec<Op> = self.paths.ends().map(|step| self.op_at(step)).collect();
        ends.sort();
        ends.dedup();
        let (code, message) = match (self.is_scope, ends.is_empty()) {
            (true, true) => {
                ("clave::own::borrow_not_ended", format!("the borrow {name} is never ended"))
            }
            (true, false) => (
                "clave::own::borrow_not_ended",
                format!("the borrow {name} is not ended on every path"),
            ),
            (false, true) => ("clave::own::leak", format!("{name} is never consumed")),
            (false, false) => ("clave::own::leak", format!("{name} leaks on some paths")),
        };
        let mut error = Diagnostic::error(code, message).at(self.lifetime, self.begun());
        let link = self
            .paths
            .losing_link()
            .and_then(|node| self.analysis.flow.link(self.verifier.body, node));
        if let Some((op, link)) = link {
            let way = match (link.target, link.edge) {
                (Target::Block(block), Some(_)) => {
                    format!("on the way to `{}`", self.verifier.names.block(block))
                }
                (Target::Block(block), None) => self.region_entered(block),
                (Target::After(owner), _) if owner == op => "when this runs no region".into(),
                (Target::After(_), _) => "when this leaves the loop".into(),
            };
            error = error.at(op, format!("lost {way}"));
        }
        if link.is_none_or(|(op, _)| op != self.op)
            && Some(self.op) != self.verifier.body.defining_op(self.lifetime)
        {
            error = error.at(self.op, format!("still live when {moment}"));
        }
        for &end in ends.iter().take(MOST_ENDS) {
            error = error.at(self.mention(end), format!("{ended} on another path"));
        }
        let remedy = if self.is_scope { OwnOp::EndBorrow } else { OwnOp::Destroy }.opcode().name();
        let place = if link.is_some() {
            "on the way that loses it".into()
        } else {
            format!("before {moment}")
        };
        error.help(format!("end it with `{remedy}` {place}"))
    }

    fn region_entered(&self, entry: clave_ir::Block) -> String {
        let body = self.verifier.body;
        let index = body
            .region_of(entry)
            .and_then(|region| body.regions(body.region_parent(region)).position(region));
        match index.unwrap_or_default() {
            0 => "on the way into the first region".into(),
            1 => "on the way into the second region".into(),
            index => format!("on the way into region {}", index + 1),
        }
    }

    /// `error` with labels at the step that ended the lifetime, and at its definition.
    fn with_history(&self, error: Diagnostic, end: Option<usize>) -> Diagnostic {
        match end {
            Some(end) => error
                .at(self.mention(self.op_at(end)), format!("{} here", self.ended()))
                .at(self.lifetime, self.begun()),
            None => error.at(self.lifetime, "not defined on every path to the use"),
        }
    }

    fn name(&self) -> String {
        self.verifier.describe(self.lifetime)
    }

    fn begun(&self) -> &'static str {
        if self.is_scope { "the borrow begins here" } else { "defined here" }
    }

    fn ended(&self) -> &'static str {
        if self.is_scope { "ended" } else { "consumed" }
    }

    fn mention(&self, op: Op) -> Place {
        Place::Operand(op, self.lifetime)
    }

    fn op_at(&self, step: usize) -> Op {
        self.analysis.flow.steps[step].op
    }
}
