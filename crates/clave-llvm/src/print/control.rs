//! Terminators and exception pads.

use clave_ir::{Edge, Flags, Op, Opcode, Type, TypeKind};

use super::Printer;

impl Printer<'_> {
    /// Writes `before`, then the block that `edge` enters.
    #[inline]
    pub(super) fn target(&mut self, before: &str, edge: Edge) {
        self.text.push(before);
        self.text.push("label ");
        self.names.push_block(self.body.edge_target(edge), &mut self.text.bytes);
    }

    pub(super) fn bracketed_targets(&mut self, edges: impl Iterator<Item = Edge>) {
        self.text.push(" [");
        for (index, edge) in edges.enumerate() {
            self.target(if index == 0 { "" } else { ", " }, edge);
        }
        self.text.byte(b']');
    }

    pub(super) fn control(&mut self, op: Op, result: Type) {
        let operator = self.body.operator(op);
        let operands = self.body.operands(op);
        let edges = self.body.edges(op);
        self.text.push(operator.opcode.info().llvm);
        match (operator.opcode, operands) {
            (Opcode::Jump, _) => self.target(" ", edges.get(0)),
            (Opcode::Branch, _) => {
                self.operands(operands);
                for edge in edges.iter() {
                    self.target(", ", edge);
                }
            }
            (Opcode::Return, []) => self.text.push(" void"),
            (Opcode::Switch, [value, cases @ ..]) => {
                self.operand(" ", *value);
                self.target(", ", edges.get(0));
                self.text.push(" [");
                for (&case, edge) in cases.iter().zip(edges.iter().skip(1)) {
                    self.operand("\n    ", case);
                    self.target(", ", edge);
                }
                self.text.push("\n  ]");
            }
            (Opcode::IndirectBranch, _) => {
                self.operands(operands);
                self.text.byte(b',');
                self.bracketed_targets(edges.iter());
            }
            (Opcode::LandingPad, clauses) => {
                self.text.byte(b' ');
                self.text.ty(result);
                self.flag(operator, Flags::CLEANUP, "\n          cleanup");
                for &clause in clauses {
                    let is_filter =
                        matches!(self.body.type_of(clause).kind(), TypeKind::Array { .. });
                    self.operand(
                        if is_filter { "\n          filter " } else { "\n          catch " },
                        clause,
                    );
                }
            }
            (Opcode::Return | Opcode::Resume | Opcode::Unreachable, _) => self.operands(operands),
            _ => self.funclet(op),
        }
    }

    fn funclet(&mut self, op: Op) {
        let operator = self.body.operator(op);
        let edges = self.body.edges(op);
        let Some((&pad, arguments)) = self.body.operands(op).split_first() else { return };
        let leaves = matches!(operator.opcode, Opcode::CatchReturn | Opcode::CleanupReturn);
        self.text.push(if leaves { " from " } else { " within " });
        self.value(pad);
        let unwind = match operator.opcode {
            Opcode::CatchReturn => return self.target(" to ", edges.get(0)),
            Opcode::CleanupReturn => edges.first(),
            Opcode::CatchSwitch => {
                let unwinds = operator.flags.contains(Flags::UNWIND_EDGE);
                let unwind = if unwinds { edges.iter().next_back() } else { None };
                self.bracketed_targets(edges.iter().filter(|&edge| Some(edge) != unwind));
                unwind
            }
            _ => {
                self.text.push(" [");
                self.plain_arguments(op, arguments);
                return self.text.byte(b']');
            }
        };
        match unwind {
            Some(edge) => self.target(" unwind ", edge),
            None => self.text.push(" unwind to caller"),
        }
    }
}
